package main

import "errors"

// The exit codes, which CI jobs depend on.
const (
	exitOK         = 0
	exitGateFailed = 1
	exitBadInput   = 2 // nothing ran
	exitBroken     = 3 // the run broke or was interrupted; what it gathered is saved
)

// exitError carries a code. Any other error means bad flags or input.
type exitError struct {
	code int
	error
}

func broken(err error) error {
	if err == nil {
		return nil
	}
	return exitError{exitBroken, err}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	if err != nil {
		return exitBadInput
	}
	return exitOK
}

package main

import (
	"errors"
	"fmt"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/verdict"
)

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

// judged is how a command that has made or read a run ends.
func judged(s *record.Summary) error {
	if reason := verdict.Unsound(s); reason != "" {
		return broken(errors.New(reason))
	}
	if failed := s.FailedGates(); failed > 0 {
		return exitError{exitGateFailed, fmt.Errorf("%s failed", words.Plural(failed, "gate"))}
	}
	return nil
}

// Package indextest builds index configurations for tests.
package indextest

import (
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
)

// Parse reads the structure of an index file from YAML, which is shorter to write.
func Parse(text string) (*index.Config, error) {
	root, err := input.ParseYAML("indexes", []byte(text))
	if err != nil {
		return nil, err
	}
	var check input.Checker
	config := index.Read(&check, root)
	return config, check.Err()
}

// Must is Parse for text that is known to be right.
func Must(text string) *index.Config {
	config, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return config
}

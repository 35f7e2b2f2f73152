package main

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/target/input"
)

// choiceFlag registers a flag that takes one of some words, the first by default, and completes them in a shell.
func choiceFlag[T ~string](cmd *cobra.Command, into *T, name, usage string, choices ...T) {
	value := &choiceValue[T]{into: into}
	for _, choice := range choices {
		value.choices = append(value.choices, string(choice))
	}
	*into = choices[0]
	cmd.Flags().Var(value, name, usage+": "+strings.Join(value.choices, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(value.choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

type choiceValue[T ~string] struct {
	into    *T
	choices []string
}

func (c *choiceValue[T]) String() string { return string(*c.into) }
func (c *choiceValue[T]) Type() string   { return "word" }

func (c *choiceValue[T]) Set(text string) error {
	if !slices.Contains(c.choices, text) {
		return errors.New(input.Suggest(text, c.choices))
	}
	*c.into = T(text)
	return nil
}

// percentValue is a flag that holds a fraction. The sign is required, since a bare 5 or 0.1 could be meant either way.
type percentValue float64

func (p *percentValue) String() string {
	return strconv.FormatFloat(float64(*p)*100, 'g', 10, 64) + "%"
}
func (p *percentValue) Type() string { return "percent" }

func (p *percentValue) Set(text string) error {
	number, signed := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(number, 64)
	if err != nil || !signed && percent != 0 || !(percent >= 0 && percent <= 1e9) {
		return errors.New("expected a percentage with its sign, such as 10%")
	}
	*p = percentValue(percent / 100)
	return nil
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// completeFolders is for arguments that are saved runs.
var completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

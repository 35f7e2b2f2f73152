package main

import "github.com/spf13/cobra"

func inferCommand() *cobra.Command { return &cobra.Command{Use: "infer", Hidden: true} }

package main

import "github.com/spf13/cobra"

func jobCommand() *cobra.Command { return &cobra.Command{Use: "job", Hidden: true} }

package main

import "github.com/spf13/cobra"

func gateCommand() *cobra.Command { return &cobra.Command{Use: "gate", Hidden: true} }

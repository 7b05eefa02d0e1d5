package cmd

import "github.com/spf13/cobra"

func initCommands(*app) []*cobra.Command { return nil }

package cmd

import "github.com/spf13/cobra"

func skillCommands(*app) []*cobra.Command { return nil }

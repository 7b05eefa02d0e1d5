package cmd

import "github.com/spf13/cobra"

func syncCommands(*app) []*cobra.Command { return nil }

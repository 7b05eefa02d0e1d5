package cmd

import "github.com/spf13/cobra"

func catalogCommands(*app) []*cobra.Command { return nil }

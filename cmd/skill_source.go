package cmd

import "github.com/spf13/cobra"

func skillSourceCommands(*app) []*cobra.Command { return nil }

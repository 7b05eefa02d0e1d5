package cmd

import "github.com/spf13/cobra"

func secretCommands(*app) []*cobra.Command { return nil }

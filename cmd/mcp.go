package cmd

import "github.com/spf13/cobra"

func serverCommands(*app) []*cobra.Command { return nil }

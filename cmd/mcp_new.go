package cmd

import "github.com/spf13/cobra"

func scaffoldCommands(*app) []*cobra.Command { return nil }

package cmd

import "github.com/spf13/cobra"

func doctorCommands(*app) []*cobra.Command { return nil }

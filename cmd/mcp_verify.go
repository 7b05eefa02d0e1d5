package cmd

import "github.com/spf13/cobra"

func probeCommands(*app) []*cobra.Command { return nil }

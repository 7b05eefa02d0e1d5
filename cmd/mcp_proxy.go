package cmd

import "github.com/spf13/cobra"

func proxyCommands(*app) []*cobra.Command { return nil }

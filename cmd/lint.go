package cmd

import "github.com/spf13/cobra"

func lintCommands(*app) []*cobra.Command { return nil }

func skillLintCommands(*app) []*cobra.Command { return nil }

package cmd

import "github.com/spf13/cobra"

// Tree returns the commands for generators of documentation. They are tied to no machine, and cannot be run.
func Tree() *cobra.Command {
	root := newRoot(&app{})
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	return root
}

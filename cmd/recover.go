package cmd

import (
	"github.com/spf13/cobra"

	"clinectl/internal/diag"
)

// recoverKilled finishes or reverses a command that was killed while it wrote, before this one reads its files.
// A failure is only a warning here: a command that writes meets it again as an error.
func (a *app) recoverKilled(c *cobra.Command) {
	// Undo recovers by itself, and a shell that completes expects no write.
	if c.Name() == "undo" || c.Name() == cobra.ShellCompRequestCmd {
		return
	}
	recovery, err := a.command().Recover(c.Context())
	if err != nil {
		a.Err.Line("%s a command was killed while it wrote, and cannot be recovered: %v", diag.Yellow.Of("warning:"), err)
	} else if message := recovery.String(); message != "" {
		a.Note(message)
	}
}

package cmd

import (
	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/servers"
)

// launchFlags say how to start or dial a server. add, set and verify share them.
func launchFlags(c *cobra.Command, launch *servers.ServerFlags) {
	flags := c.Flags()
	flags.StringVar(&launch.Transport, "transport", "", "`KIND` of connection: stdio, sse or http (default: found out)")
	flags.StringArrayVarP(&launch.Env, "env", "e", nil, "set an environment variable, as `NAME=value`")
	flags.StringArrayVar(&launch.Headers, "header", nil, "send an HTTP header, as `'Name: value'`")
	flags.StringVar(&launch.Cwd, "cwd", "", "start the command in `DIR`")
	flags.Func("timeout", "`SECONDS` that Cline waits for the server (default 60)", func(text string) error {
		seconds, err := config.ParseTimeout(text)
		launch.Timeout = &seconds
		return err
	})
	completeFlag(c, "transport", func() []string { return []string{"stdio", "sse", "http"} })
}

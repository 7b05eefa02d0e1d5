package cmd

import (
	"github.com/spf13/cobra"

	"clinectl/internal/servers"
)

func setCommand(a *app) *cobra.Command {
	var opts servers.SetOptions
	c := a.usesSettings(a.writes(&cobra.Command{
		Use:   "set NAME [URL | -- COMMAND [ARG...]]",
		Short: "Change a server's settings, and check that it still works",
		Long: `Change what the flags name, in every live file that has the server.

Everything else stays: the entry's form, its OAuth login, and fields that clinectl does not know.`,
		Example: `  clinectl mcp set memory -e MEMORY_FILE_PATH=/srv/memory.jsonl --timeout 120
  clinectl mcp set docs --transport http --unset-header X-Team
  clinectl mcp set notes -- node dist/index.js`,
		Args:              wantArgs(-1, "NAME"),
		ValidArgsFunction: a.completeNames(1, a.serverNames),
		RunE: func(c *cobra.Command, args []string) error {
			opts.Name = args[0]
			opts.Target = args[1:]
			result, err := a.manager().Set(c.Context(), opts)
			if err != nil {
				return err
			}
			if !a.json && len(result.Changes) == 0 && len(result.Stored) > 0 {
				a.Err.Findings(result.Findings) // only a secret changed, which has been said
				return outcomeOf(result).result()
			}
			return a.reportSaved(result, "Changed "+opts.Name+".")
		},
	}))
	launchFlags(c, &opts.ServerFlags)
	saveFlags(c, &opts.SaveOptions)
	pinPathFlag(c, &opts.PinPath)
	c.Flags().StringArrayVar(&opts.UnsetEnv, "unset-env", nil, "remove the environment variable `NAME`")
	c.Flags().StringArrayVar(&opts.UnsetHeaders, "unset-header", nil, "remove the header `NAME`")
	return c
}

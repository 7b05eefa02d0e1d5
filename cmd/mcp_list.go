package cmd

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/inventory"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
)

func listCommand(a *app) *cobra.Command {
	return a.usesSettings(a.reveals(&cobra.Command{
		Use: "list", Aliases: []string{"ls"},
		Short: "List your servers and the project's",
		Example: `  clinectl mcp list
  clinectl mcp list --target cursor --json`,
		Args: wantArgs(0),
		RunE: func(*cobra.Command, []string) error {
			list, err := a.inventory()
			if err != nil {
				return err
			}
			fromPlugins := []pluginPart{}
			if a.file == "" && a.target == "" {
				fromPlugins = a.pluginServers()
			}
			if a.json {
				return a.Out.JSON(struct {
					inventory.List
					FromPlugins []pluginPart `json:"fromPlugins"`
				}{list, fromPlugins})
			}
			if len(list.Here()) > 0 || len(fromPlugins) == 0 {
				a.printServers(list.Here())
			}
			for _, server := range list.Elsewhere {
				a.Out.Line("%s",
					diag.Dim.Of(fmt.Sprintf("Not active here: %s (%s, in %s)", server.Name, server.Scope, a.env.Short(server.Project))))
			}
			a.printPluginParts(fromPlugins)
			a.Err.Findings(list.Findings)
			return nil
		},
	}))
}

func (a *app) inventory() (inventory.List, error) {
	files, err := live.Select(a.env, a.file, a.target)
	if err != nil {
		return inventory.List{}, err
	}
	if a.file != "" && !files[0].Exists {
		a.Err.Line("%s does not exist.", a.file)
	}
	return inventory.Read(a.env, files, inventory.Options{Reveal: a.reveal, WithProject: a.file == ""})
}

func (a *app) printServers(servers []inventory.Server) {
	if len(servers) == 0 {
		a.Out.Line("No servers yet. Add one with: clinectl mcp add")
		return
	}
	rows := make([][]diag.Styled, len(servers))
	for i, server := range servers {
		tokens := "-"
		if server.Cost != nil {
			tokens = "~" + commas(server.Cost.Tokens)
		}
		rows[i] = []diag.Styled{
			diag.Bold.Of(server.Name), diag.Plain.Of(transportWord(server.Type)), diag.Plain.Of(string(server.Scope)), serverState(server),
			diag.Plain.Of(tokens), diag.Plain.Of(server.Target),
		}
	}
	a.Out.Table([]string{"name", "type", "scope", "state", "tokens", "runs"}, rows)
	for _, server := range servers {
		for _, difference := range server.Differences {
			a.Out.Line("%s %s: %s", diag.Yellow.Of("!"), server.Name, difference.String())
		}
	}
}

// transportWord is a transport as --transport takes it.
func transportWord(transport config.Transport) string {
	if transport == config.StreamableHTTP {
		return "http"
	}
	return string(transport)
}

func serverState(server inventory.Server) diag.Styled {
	style := diag.Green
	words := []string{"enabled"}
	switch {
	case !server.Live:
		style = diag.Yellow
		words = []string{"not synced"}
	case !server.LoadsSomewhere():
		style = diag.Red
		words = []string{"not loaded"}
	case server.Disabled && server.Active:
		words = []string{"enabled here"}
	case server.Disabled:
		style = diag.Dim
		words = []string{"disabled"}
	case !server.Active:
		style = diag.Dim
		words = []string{"disabled here"}
	}
	if server.LoggedIn {
		words = append(words, "logged in")
	} else if server.LoginEnded != "" {
		style = diag.Yellow
		words = append(words, "login expired")
	}
	if server.Proxy != nil {
		words = append(words, "wrapped")
	}
	switch {
	case server.Sync == project.Live || server.Sync == project.Missing:
	case server.Sync != "":
		style = diag.Yellow
		words = append(words, string(server.Sync))
	case server.Project != "":
		words = append(words, "of "+filepath.Base(server.Project))
	}
	return style.Of(strings.Join(words, ", "))
}

package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/platform"
)

type pathsJSON struct {
	Settings []platform.SettingsFile `json:"settings"`
	Skills   []platform.SkillDir     `json:"skills"`
	State    string                  `json:"state"`
}

func pathsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "paths",
		Short: "Show where Cline reads settings and skills on this machine",
		Example: `  clinectl paths
  clinectl paths --json`,
		Args: wantArgs(0),
		RunE: func(*cobra.Command, []string) error {
			paths := pathsJSON{Settings: a.env.SettingsFiles(), Skills: a.env.SkillDirs(), State: a.env.StateDir()}
			if a.json {
				return a.Out.JSON(paths)
			}
			a.printPaths(paths)
			return nil
		},
	}
}

func (a *app) printPaths(paths pathsJSON) {
	out := a.Out
	out.Width = 0 // a cut path is of no use
	row := func(name string, hosts []string, exists bool, path string) []diag.Styled {
		style := diag.Dim
		state := "missing"
		if exists {
			style = diag.Plain
			state = "exists"
		}
		return []diag.Styled{style.Of(name), style.Of(strings.Join(hosts, ", ")), style.Of(state), style.Of(a.env.Short(path))}
	}
	var settings, skills [][]diag.Styled
	for _, file := range paths.Settings {
		settings = append(settings, row(file.Target, file.Hosts.Names(), file.Exists, file.Path))
	}
	for _, dir := range slices.Backward(paths.Skills) {
		skills = append(skills, row(string(dir.Scope), dir.Hosts.Names(), dir.Exists, dir.Path))
	}
	out.Line("%s", diag.Bold.Of("MCP settings"))
	out.Table([]string{"target", "read by", "state", "path"}, settings)
	if override := paths.Settings[0].Override; override != "" {
		out.Line("%s moves the shared file, so changes go to that file alone.", override)
	}
	out.Line("\n%s (on a name clash the higher row wins)", diag.Bold.Of("Skills"))
	out.Table([]string{"scope", "read by", "state", "path"}, skills)
	out.Line("\n%s %s", diag.Bold.Of("clinectl's own records:"), a.env.Short(paths.State))
}

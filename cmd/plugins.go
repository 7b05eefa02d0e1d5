package cmd

import (
	"clinectl/internal/addons"
	"clinectl/internal/addons/plugins"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
)

// pluginPart is a server or a skill of an Agent Plugin, which only the CLI loads.
type pluginPart struct {
	Name   string `json:"name"`
	Plugin string `json:"plugin"`
	Path   string `json:"path"`
	About  string `json:"about"` // what a server runs or dials, or a skill's description
}

func (a *app) pluginServers() []pluginPart {
	parts := []pluginPart{}
	for _, plugin := range plugins.Load(addons.NewPlaces(a.env)) {
		for _, server := range plugin.Servers {
			target := redact.URL(server.URL)
			if server.Command != "" {
				target = diag.Shell(redact.Args(append([]string{server.Command}, server.Args...))...)
			}
			parts = append(parts, pluginPart{server.Name, plugin.Name, plugin.Path, target})
		}
	}
	return parts
}

func (a *app) pluginSkills() []pluginPart {
	parts := []pluginPart{}
	for _, plugin := range plugins.Load(addons.NewPlaces(a.env)) {
		for _, skill := range plugin.Skills {
			parts = append(parts, pluginPart{skill.Name, plugin.Name, skill.Path, a.maskedText(skill.Description)})
		}
	}
	return parts
}

func (a *app) printPluginParts(parts []pluginPart) {
	if len(parts) == 0 {
		return
	}
	rows := make([][]diag.Styled, len(parts))
	for i, part := range parts {
		rows[i] = []diag.Styled{diag.Bold.Of(part.Name), diag.Plain.Of(diag.SafeLine(part.About))}
	}
	a.Out.Line("\nFrom the Agent Plugins in ~/.agents/plugins, for the CLI only:")
	a.Out.Table(nil, rows)
}

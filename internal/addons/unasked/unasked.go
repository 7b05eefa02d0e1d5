// Package unasked names the code that a repository brings and that Cline runs without asking.
package unasked

import (
	"path/filepath"
	"slices"

	"clinectl/internal/addons"
	"clinectl/internal/addons/hooks"
	"clinectl/internal/addons/plugins"
	"clinectl/internal/cline/host"
	"clinectl/internal/cline/switches"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// Rule is that of every finding here.
var Rule = diag.Rule{
	ID: "project-runs-code", Severity: diag.SeverityNote,
	Summary: "The repository brings hooks or plugins, which Cline runs without asking",
	Explanation: "Cline runs the hooks in `.clinerules/hooks` and `.cline/hooks`, and the CLI the " +
		"plugins in `.cline/plugins`, with your rights and no prompt. Read them before you start a " +
		"task in a repository that you do not trust.",
}

// Findings returns a note on the hooks of the project here, and one on its plugins, if it has any.
func Findings(env platform.Env) []diag.Finding {
	root, inProject := env.ProjectRoot()
	if !inProject {
		return nil
	}
	places := addons.NewPlaces(env)
	var hookPaths []string
	var running host.Set
	for _, hook := range hooks.Find(places, root) {
		if hook.InProject {
			hookPaths = append(hookPaths, hook.Path)
			running = running.Union(hook.Hosts)
		}
	}
	return slices.Concat(
		note(root, "hook", hookPaths, running),
		note(root, "plugin", pluginPaths(places, root), host.LoadsPlugins),
	)
}

func pluginPaths(places *addons.Places, root string) []string {
	var modules []string
	for _, folder := range places.CodePluginFolders(root) {
		if folder.Root != "" {
			modules = append(modules, plugins.Modules(folder.Path)...)
		}
	}
	off := switches.Read(places.Env).DisabledPlugins
	return slices.DeleteFunc(modules, func(module string) bool { return slices.Contains(off, module) })
}

func note(root, noun string, paths []string, hosts host.Set) []diag.Finding {
	if len(paths) == 0 {
		return nil
	}
	names := make([]string, len(paths))
	for i, path := range paths {
		relative, _ := filepath.Rel(root, path) // both are absolute
		names[i] = filepath.ToSlash(relative)
	}
	message := "this repository brings " + diag.Count(len(paths), noun) + " that Cline runs without asking: " +
		diag.SomeOf(names)
	finding := Rule.Finding(hosts.Names(), message, "read such files before you start a task here")
	finding.Path = paths[0]
	return []diag.Finding{finding}
}

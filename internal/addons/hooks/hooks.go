// Package hooks finds hooks as each Cline host does, judges their files, and tries a call on them.
package hooks

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// Hook is a file that at least one host starts at an event.
type Hook struct {
	Path      string
	Event     string
	Hosts     host.Set
	InProject bool // the repository brings it
}

// Find returns the person's hooks, and those of the project at root, which may be empty.
func Find(places *addons.Places, root string) []Hook {
	var found []Hook
	for _, folder := range places.Folders(diag.KindHook, root) {
		found = append(found, findIn(places.Env, folder)...)
	}
	return found
}

// Guards returns the PreToolUse hooks that may stop a call in the project at root. With an empty
// root it returns only the person's own.
func Guards(env platform.Env, root string) []Hook {
	isOther := func(hook Hook) bool { return hook.Event != host.PreToolUse }
	return slices.DeleteFunc(Find(addons.NewPlaces(env), root), isOther)
}

func findIn(env platform.Env, folder addons.Folder) []Hook {
	var found []Hook
	entries, _ := os.ReadDir(folder.Path) // what cannot be read holds nothing for Cline either
	for _, entry := range entries {
		path := filepath.Join(folder.Path, entry.Name())
		event := eventOf(entry.Name())
		if event == "" {
			continue
		}
		hosts := finders(env, path, event).Intersect(folder.Hosts).Intersect(host.HookEvents[event])
		if len(hosts) > 0 {
			found = append(found, Hook{Path: path, Event: event, Hosts: hosts, InProject: folder.Root != ""})
		}
	}
	return found
}

// scriptExtensions are those that the CLI allows after an event's name, in lower case only.
var scriptExtensions = []string{
	"", ".sh", ".bash", ".zsh", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".py", ".ps1",
}

// eventOf returns the event that the CLI would take a file's name for, or "".
func eventOf(name string) string {
	extension := filepath.Ext(name)
	if !slices.Contains(scriptExtensions, extension) {
		return ""
	}
	stem := host.Trim(strings.TrimSuffix(name, extension))
	for event := range host.HookEvents {
		if strings.EqualFold(event, stem) {
			return event
		}
	}
	return ""
}

// finders returns the hosts that take a file for a hook, if they read its folder and have its event.
func finders(env platform.Env, path, event string) host.Set {
	var hosts host.Set
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		hosts = host.ChoosesInterpreter
	}
	if hasProgramName(env, path, event) && isProgram(env, path) {
		hosts = hosts.Union(host.RunsHooksAsPrograms)
	}
	return hosts
}

// programName is the one name under which the editors look for an event's hook.
func programName(env platform.Env, event string) string {
	if env.OS == "windows" {
		return event + ".ps1"
	}
	return event
}

// hasProgramName lets the file system decide whether letter case matters.
func hasProgramName(env platform.Env, path, event string) bool {
	name := programName(env, event)
	return strings.EqualFold(filepath.Base(path), name) &&
		platform.SameFile(path, filepath.Join(filepath.Dir(path), name))
}

func isProgram(env platform.Env, path string) bool {
	const executable fs.FileMode = 0o111
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (env.OS == "windows" || info.Mode()&executable != 0)
}

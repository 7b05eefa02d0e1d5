// Package live reads the settings files that a command works on as one set of servers, and plans
// changes that reach all of them.
package live

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
)

// File is a settings file as it was read.
type File struct {
	platform.SettingsFile
	Data  []byte
	Doc   *config.Document // the entries that count in the working folder
	Whole *config.Document
}

// Files are the files that a command works on. The first is the one that the CLI reads, if that is among them.
type Files []File

// Select returns the live files with this project's scope file, or the one that --file or --target names.
func Select(env platform.Env, file, target string) ([]platform.SettingsFile, error) {
	known := env.SettingsFiles()
	switch {
	case file != "":
		path := env.Abs(file)
		chosen := platform.SettingsFile{Path: path, Hosts: host.All, Exists: platform.Exists(path)}
		if i := slices.IndexFunc(known, func(f platform.SettingsFile) bool { return platform.SameFile(f.Path, path) }); i >= 0 {
			chosen.Target, chosen.Hosts = known[i].Target, known[i].Hosts
		}
		return []platform.SettingsFile{chosen}, nil
	case target != "":
		targets := make([]string, len(known))
		for i, f := range known {
			if targets[i] = f.Target; strings.EqualFold(f.Target, target) {
				return known[i : i+1], nil
			}
		}
		err := diag.UnknownName("target", target, targets, "clinectl paths")
		err.Exit = diag.ExitUsage
		return nil, err
	}
	if root, ok := ScopeRoot(env); ok && ScopeAt(env, root).Exists {
		return WithScope(env, env.LiveFiles(), root), nil
	}
	return env.LiveFiles(), nil
}

// Load reads and parses files. A missing one has no servers.
func Load(files []platform.SettingsFile) (Files, error) {
	loaded := make(Files, len(files))
	for i, file := range files {
		data, err := platform.ReadFile(file.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, store.ReadError(file.Path, err)
		}
		doc, err := config.Parse(data)
		if err != nil {
			return nil, Explain(file.Path, err)
		}
		loaded[i] = File{SettingsFile: file, Data: data, Whole: doc}
		if err := checkScope(loaded[i]); err != nil {
			return nil, err
		}
	}
	return loaded.masked(), nil
}

// Of returns files that have been parsed already, each with its Whole.
func Of(files ...File) Files { return Files(files).masked() }

// Explain gives an error from config the file's name and a next step.
func Explain(path string, err error) error {
	syntax, isSyntax := errors.AsType[*config.SyntaxError](err)
	_, explained := errors.AsType[*diag.Error](err)
	switch {
	case err == nil || explained:
		return err
	case !isSyntax:
		return diag.Refuse("%s: %w", path, err).WithHint("see what is wrong with: clinectl lint %s", diag.Shell(path))
	case errors.Is(err, config.ErrTooDeep), errors.Is(err, config.ErrTooWide):
		return diag.Fail("%s:%d:%d: %w", path, syntax.Line, syntax.Column, syntax.Cause).
			WithHint("remove the value at this place, or make it smaller")
	}
	return diag.Refuse("%s:%d:%d: %w, so no server in this file loads", path, syntax.Line, syntax.Column, syntax.Cause).
		WithHint("see each fault, and repair those that are certain, with: clinectl lint --fix %s", diag.Shell(path))
}

// After returns the files as the results left them, or as a preview's would.
func (files Files) After(results []store.Result) Files {
	after := slices.Clone(files)
	for _, result := range results {
		i := slices.IndexFunc(after, func(file File) bool { return file.Path == result.Path })
		if i < 0 {
			continue
		}
		if doc, err := config.Parse(result.Data); err == nil {
			after[i].Data, after[i].Whole = result.Data, doc
		}
	}
	return after.masked()
}

// Hosts returns the hosts that read any of the files.
func (files Files) Hosts() host.Set {
	var hosts host.Set
	for _, file := range files {
		hosts = hosts.Union(file.Hosts)
	}
	return hosts
}

// Names returns the servers' names, in the order in which the files first give them.
func (files Files) Names() []string {
	var names []string
	seen := map[string]bool{}
	for _, file := range files {
		for _, entry := range file.Doc.Entries {
			if !seen[entry.Name] {
				names, seen[entry.Name] = append(names, entry.Name), true
			}
		}
	}
	return names
}

// Holding returns the files that have an entry of this name.
func (files Files) Holding(name string) Files {
	return slices.DeleteFunc(slices.Clone(files), func(file File) bool {
		_, ok := file.Doc.Lookup(name)
		return !ok
	})
}

// Find returns the first entry of this name. The error suggests what was meant.
func (files Files) Find(name string) (config.Entry, error) {
	for _, file := range files {
		if entry, ok := file.Doc.Lookup(name); ok {
			return entry, nil
		}
	}
	return config.Entry{}, diag.UnknownName("server", name, files.Names(), "clinectl mcp list")
}

// CheckKnown refuses a name that no file has.
func (files Files) CheckKnown(names ...string) error {
	for _, name := range names {
		if _, err := files.Find(name); err != nil {
			return err
		}
	}
	return nil
}

// Edit plans the same edit of every file. Data is nil for a file that is missing.
func (files Files) Edit(edit func(file File, data []byte) ([]byte, error)) []store.Change {
	changes := make([]store.Change, len(files))
	for i, file := range files {
		changes[i] = store.EditSettings(file.Path, func(data []byte) ([]byte, error) {
			edited, err := edit(file, data)
			return edited, Explain(file.Path, err)
		})
	}
	return changes
}

// CheckFree refuses servers whose names are taken.
func (files Files) CheckFree(servers ...config.Server) error {
	for _, server := range servers {
		if holders := files.Holding(server.Name); len(holders) > 0 {
			return diag.Refuse("a server named %q is already in %s", server.Name, holders[0].Path).
				WithHint("replace it with --force, or change it with: clinectl mcp set %s", diag.Shell(server.Name))
		}
	}
	return nil
}

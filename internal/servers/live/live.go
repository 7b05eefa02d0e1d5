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
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
	"clinectl/platform"
)

// File is a settings file as it was read.
type File struct {
	platform.SettingsFile
	Data  []byte
	Doc   *config.Document // the entries that count in the working folder
	Whole *config.Document // every entry, with the stand-ins and those that another file hides
	// Repo is set if this is the view of a repository's servers rather than one of Cline's files.
	// Path then names the repository's record, which has another format, so change it only by Edit.
	Repo *repo.Repository
}

// Files are the files that a command works on. The first is the one that the CLI reads, if that is among them.
type Files []File

// Select returns the file that --file or --target names. Without either, it returns Cline's files
// and the record of the repository around the working folder, if that has one.
func Select(env platform.Env, file, target string) ([]platform.SettingsFile, error) {
	switch {
	case file != "":
		return []platform.SettingsFile{namedFile(env, file)}, nil
	case target != "":
		return targetFile(env, target)
	}
	files := env.LiveFiles()
	identity, err := repo.Locate(env)
	if errors.Is(err, repo.ErrNone) {
		return files, nil
	}
	if err == nil && platform.Exists(identity.Path()) {
		files = slices.Insert(files, 1, recordFile(identity))
	}
	return files, err
}

func namedFile(env platform.Env, file string) platform.SettingsFile {
	path := env.Abs(file)
	chosen := platform.SettingsFile{Path: path, Hosts: host.All, Exists: platform.Exists(path)}
	for _, known := range env.SettingsFiles() {
		if platform.SameFile(known.Path, path) {
			chosen.Target = known.Target
			chosen.Hosts = known.Hosts
			break
		}
	}
	return chosen
}

func targetFile(env platform.Env, target string) ([]platform.SettingsFile, error) {
	var targets []string
	for _, known := range env.SettingsFiles() {
		if strings.EqualFold(known.Target, target) {
			return []platform.SettingsFile{known}, nil
		}
		targets = append(targets, known.Target)
	}
	err := diag.UnknownName("target", target, targets, "clinectl paths")
	err.Exit = diag.ExitUsage
	return nil, err
}

// Load reads and parses files. A missing one has no servers.
func Load(env platform.Env, files []platform.SettingsFile) (Files, error) {
	loaded := make(Files, len(files))
	for i, file := range files {
		parsed, err := load(env, file)
		if err != nil {
			return nil, err
		}
		loaded[i] = parsed
	}
	return loaded.applyPrecedence(), nil
}

func load(env platform.Env, file platform.SettingsFile) (File, error) {
	if file.Target == ScopeTarget {
		repository, err := repo.Open(env)
		if err != nil {
			return File{}, err
		}
		return ViewOf(repository), nil
	}
	data, err := platform.ReadFile(file.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return File{}, store.ReadError(file.Path, err)
	}
	doc, err := config.Parse(data)
	return File{SettingsFile: file, Data: data, Whole: doc}, Explain(file.Path, err)
}

// Of makes a set of files that have been parsed already. Each must have Whole set, and gets its Doc.
func Of(files ...File) Files { return Files(files).applyPrecedence() }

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

// After returns the files as a change left them. After a dry run, it returns them as they would be.
func (files Files) After(results []store.Result) Files {
	after := slices.Clone(files)
	for i, file := range files {
		if file.Repo != nil {
			if repository, changed := file.Repo.After(results); changed {
				after[i] = ViewOf(repository)
			}
			continue
		}
		for _, result := range results {
			if result.Path != file.Path {
				continue
			}
			if doc, err := config.Parse(result.Data); err == nil {
				after[i].Data = result.Data
				after[i].Whole = doc
			}
		}
	}
	return after.applyPrecedence()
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
				names = append(names, entry.Name)
				seen[entry.Name] = true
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
	var changes []store.Change
	for _, file := range files {
		editFile := func(data []byte) ([]byte, error) {
			edited, err := edit(file, data)
			return edited, Explain(file.Path, err)
		}
		if file.Repo != nil {
			changes = append(changes, file.Repo.EditView(editFile)...)
		} else {
			changes = append(changes, store.EditSettings(file.Path, editFile))
		}
	}
	return changes
}

// CheckFree refuses servers whose names are taken.
func (files Files) CheckFree(servers ...config.Server) error {
	for _, server := range servers {
		if holders := files.Holding(server.Name); len(holders) > 0 {
			return diag.Refuse("a server named %q is already in %s", server.Name, holders[0].Path).
				WithHint("replace it with --force, or change it with: clinectl mcp set %s FLAG...", diag.Shell(server.Name))
		}
	}
	return nil
}

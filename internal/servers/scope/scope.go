// Package scope makes Cline reach the servers of the scope files, which it does not read. The CLI gets them from a plugin.
// An editor gets a stand-in entry for each name, which finds the window's project when it is called.
package scope

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"clinectl/config"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
	"clinectl/platform"
)

// Project is a project's scope file.
type Project struct {
	Root string
	live.File
}

// All returns the scope files that can be read, and an error for each of the others.
func All(env platform.Env) (projects []Project, damaged []error) {
	entries, err := os.ReadDir(live.ScopesDir(env))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []error{store.ReadError(live.ScopesDir(env), err)}
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		file := live.ScopeAt(env, "")
		file.Path, file.Exists = filepath.Join(live.ScopesDir(env), entry.Name()), true
		loaded, err := live.Load([]platform.SettingsFile{file})
		if err != nil {
			damaged = append(damaged, err)
			continue
		}
		projects = append(projects, Project{Root: config.Field(loaded[0].Whole.Root, rootKey).Str, File: loaded[0]})
	}
	return projects, damaged
}

const rootKey = "root"

// Holding returns the roots of the projects that have a server of this name.
func Holding(projects []Project, name string) (roots []string) {
	for _, p := range projects {
		if _, ok := p.Whole.Lookup(name); ok {
			roots = append(roots, p.Root)
		}
	}
	return roots
}

// SetSwitch switches a global server on or off in the text of a scope file. Nil takes the switch out.
func SetSwitch(data []byte, name string, on *bool) ([]byte, error) {
	setting := config.Setting{Key: name}
	if on != nil {
		setting.Raw = config.Raw(*on)
	}
	return config.Set(data, []string{live.SwitchesKey}, setting)
}

// tidy gives a scope file its version and root. One that holds nothing goes.
func tidy(data []byte, root string) ([]byte, error) {
	doc, err := config.Parse(data)
	if err != nil || len(doc.Entries)+len(config.Members(config.Field(doc.Root, live.SwitchesKey))) == 0 {
		return nil, err
	}
	header := []config.Setting{{Key: "version", Raw: config.Raw(float64(live.ScopeVersion))}, {Key: rootKey, Raw: config.Raw(root)}}
	return config.Set(data, nil, slices.DeleteFunc(header, func(s config.Setting) bool {
		return config.Field(doc.Root, s.Key).Exists()
	})...)
}

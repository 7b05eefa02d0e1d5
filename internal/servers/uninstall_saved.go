package servers

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/jsontext"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
	"clinectl/platform"
)

// savedSettings is what an uninstall saves for the person to read. No program reads it.
type savedSettings struct {
	About    string            `json:"about"`
	Options  map[string]string `json:"options,omitempty"` // of the global servers, as flags of mcp wrap
	Projects []savedProject    `json:"projects,omitempty"`
}

type savedProject struct {
	Folder   string                     `json:"folder"`
	Servers  map[string]json.RawMessage `json:"mcpServers,omitempty"`
	Options  map[string]string          `json:"options,omitempty"`
	Switches map[string]bool            `json:"globalServersOn,omitempty"`
}

func newSavedSettings() savedSettings {
	const about = "Saved by clinectl uninstall, because Cline cannot do these things by itself. An entry under " +
		"mcpServers can be pasted into Cline's settings, where it holds for every project, " +
		"and without what is under options. It may hold credentials."
	return savedSettings{About: about, Options: map[string]string{}}
}

func (s savedSettings) isEmpty() bool { return len(s.Options)+len(s.Projects) == 0 }

// freeSavedPath never names the file of an earlier uninstall.
func freeSavedPath(env platform.Env) string {
	path := filepath.Join(env.ClineDir(), "clinectl-saved.json")
	for number := 2; platform.Exists(path); number++ {
		path = filepath.Join(env.ClineDir(), fmt.Sprintf("clinectl-saved-%d.json", number))
	}
	return path
}

// writeTo makes the file private, and keeps it out of diffs.
func (s savedSettings) writeTo(path string) (store.Change, error) {
	data, err := jsontext.Indented(s)
	return store.EditState(path, func([]byte) ([]byte, error) { return data, nil }), err
}

// saveProject keeps a repository's servers as plain entries, with their credentials.
func (u *uninstall) saveProject(ctx context.Context, repository *repo.Repository) error {
	if !repository.Record.NeedsPlugin() {
		return nil
	}
	saved := savedProject{
		Folder:   repository.Root,
		Servers:  map[string]json.RawMessage{},
		Options:  map[string]string{},
		Switches: repository.Record.Switches,
	}
	for _, server := range repository.Servers() {
		entry := live.Entry{Server: server.Spec.Server, Login: server.Login, Proxy: server.Spec.Options}
		held, err := u.readHeldBack(ctx, entry)
		if err != nil {
			return err
		}
		what := "is for one project, so Cline no longer gets it"
		if flags := restrictionsOf(entry.Proxy); flags != "" {
			saved.Options[server.Name] = flags
			what += ", and its saved entry is not held to " + flags
		}
		held.makePlain(&entry, host.KeepsLoginInEntry)
		entry.Server = inFolder(entry.Server, repository.Root)
		saved.Servers[server.Name] = json.RawMessage(entry.Login.AddTo(config.Encode(entry.Server)))
		u.lose(server.Name, repository.Root, what)
	}
	for _, name := range slices.Sorted(maps.Keys(saved.Switches)) {
		u.lose(name, repository.Root, "follows its global switch again")
	}
	u.saved.Projects = append(u.saved.Projects, saved)
	return nil
}

package project

import (
	"clinectl/config"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
)

// Rename plans to carry the live copies of a server, and the consent to it, over to its new name in the project's file.
func (p *Project) Rename(files live.Files, from, to string) []store.Change {
	own := p.records.of(p.Root)
	changes := files.Edit(func(file live.File, data []byte) ([]byte, error) {
		entry, _ := file.Whole.Lookup(from)
		if _, ours := own.recognise(file.SettingsFile, entry); !ours {
			return data, nil
		}
		return config.Rename(data, from, to)
	})
	return append(changes, p.records.edit(p.Root, func(edited *record) {
		moveKey(edited.Accepted, from, to)
		for _, servers := range edited.Live {
			moveKey(servers, from, to)
		}
	}))
}

func moveKey[V []string | synced](values map[string]V, from, to string) {
	if value, ok := values[from]; ok {
		values[to] = value
		delete(values, from)
	}
}

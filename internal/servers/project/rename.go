package project

import (
	"maps"

	"clinectl/config"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
)

// Rename plans to carry a server's copies, consent and overrides over to its new name in the
// project's file. A worktree that still has the old name keeps its server.
func (p *Project) Rename(files live.Files, from, to string) []store.Change {
	changes := files.Global().Edit(func(file live.File, data []byte) ([]byte, error) {
		entry, _ := file.Whole.Lookup(from)
		if _, isOurs := p.ownCopy(file, entry); !isOurs {
			return data, nil
		}
		return config.Rename(data, from, to)
	})
	staysElsewhere := p.DeclaredElsewhere()[from]
	return append(changes, p.Edit(func(record *repo.Record) error {
		team, isKnown := record.Team[from]
		if !isKnown {
			return nil
		}
		renamed := team
		renamed.Copies = maps.Clone(team.Copies)
		record.Team[to] = renamed
		if !staysElsewhere {
			delete(record.Team, from)
		}
		return nil
	})...)
}

package migrate

import (
	"context"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/repo"
	"clinectl/internal/servers/scope"
	"clinectl/internal/store"
	"clinectl/platform"
)

// sharedStandIns returns, by name, the stand-ins that all projects with a server of that name share.
func (m *migration) sharedStandIns() map[string]config.Server {
	data, _ := platform.ReadFile(m.env.LiveFiles()[0].Path)
	doc, err := config.Parse(data)
	if err != nil {
		return nil // they go on working, and the first command that can read the file replaces them
	}
	shared := map[string]config.Server{}
	for _, entry := range doc.Entries {
		if standIn, found := wrap.ReadStandIn(entry); found && standIn.Repository == "" {
			shared[entry.Name] = entry.Server()
		}
	}
	return shared
}

// keepPanelSettings plans to record what the person had set on the shared stand-ins.
// A toggle there held for every project. A tick is kept if it can mean only one.
func (m *migration) keepPanelSettings(shared map[string]config.Server) (changes []store.Change) {
	holders := map[string]int{}
	for _, g := range m.groups {
		converted := repo.Repository{Record: g.convert(m.current)}
		for name := range shared {
			if converted.Has(name) {
				holders[name]++
			}
		}
	}
	inPanel := repo.PanelChanges{}
	for name, standIn := range shared {
		set := wrap.Panel{Disabled: standIn.Disabled}
		if holders[name] == 1 {
			set.Approved = standIn.AutoApprove
		}
		inPanel[name] = wrap.PanelChange{To: set}
	}
	for _, g := range m.groups {
		path := g.path()
		changes = append(changes, store.EditSecret(path, func(data []byte) ([]byte, error) {
			record, err := repo.DecodeRecord(path, data)
			return g.checkouts[0].WithPanelChanges(record, inPanel).Encode(), err
		}))
	}
	return changes
}

// replaceStandIns gives each repository's server a stand-in of its own, and Cline this release's plugin.
// A failure must not stop every command: the old ones go on working, and doctor offers to replace them.
func (m *migration) replaceStandIns(ctx context.Context) {
	derivation := scope.Derivation{Env: m.env, Repair: true, BestEffort: true}
	_ = m.files.ApplyUnrecorded(ctx, command, derivation.After(nil)...)
}

package servers

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"clinectl/internal/redact"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
	"clinectl/platform"
)

// maskRecords takes values that have just been stored out of what clinectl recorded while they were
// in the clear. The change itself has been made, so a failure is only a warning.
func (m Manager) maskRecords(ctx context.Context, values map[string]string) {
	if m.DryRun {
		return
	}
	m.historyMasker().learn(values)
	if err := m.MaskHistory(ctx); err != nil {
		m.Prompter.Warn("old copies of your settings may still hold the credential: "+err.Error(),
			"delete them with: clinectl history clear")
	}
	known := redact.Known(slices.Collect(maps.Values(values)))
	dirs := []string{filepath.Join(m.Env.StateDir(), "accepted"), filepath.Join(m.Env.StateDir(), "remembered")}
	if here, err := repo.Locate(m.Env); err == nil {
		dirs = append(dirs, here.ToolsDir())
	}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // without the folder there is nothing to mask
		for _, entry := range entries {
			if err := maskToolList(filepath.Join(dir, entry.Name()), known); err != nil {
				m.Prompter.Warn("a list of tools may still hold the credential: "+err.Error(), "")
			}
		}
	}
}

func maskToolList(path string, known redact.Known) error {
	data, _ := platform.ReadFile(path) // what cannot be read gives nothing away
	if masked := known.MaskProse(string(data)); masked != string(data) {
		return store.WriteCache(path, []byte(masked))
	}
	return nil
}

// forgetLoginInHistory has the history drop the tokens of a login that is about to end.
func (m Manager) forgetLoginInHistory(ctx context.Context, name string) {
	files, _ := m.Files() // the logout reports the error
	for _, file := range files.Holding(name) {
		entry, _ := live.Files{file}.Entry(name)
		if grant, err := m.grantOf(ctx, entry); err == nil {
			m.historyMasker().forgetLogin(name, grant)
		}
	}
}

package servers

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"clinectl/internal/bom"
	"clinectl/internal/diag"
	"clinectl/internal/fileversion"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
	"clinectl/platform"
)

const choicesVersion = 1

// Choices are what the person chose in clinectl setup. Each server that they add later gets the same.
// It is a stored format.
type Choices struct {
	Version          int       `json:"version"`
	OnDemand         bool      `json:"onDemand"`
	Tools            wrap.Form `json:"tools,omitempty"`
	StoreCredentials bool      `json:"storeCredentials"`
	Skipped          []string  `json:"skipped,omitempty"` // the parts of setup that they did not want
}

func choicesPath(env platform.Env) string { return filepath.Join(env.StateDir(), "setup.json") }

// ReadChoices returns the zero value if setup has never run.
func ReadChoices(env platform.Env) (Choices, error) {
	path := choicesPath(env)
	data, err := platform.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Choices{}, nil
	}
	if err != nil {
		return Choices{}, store.ReadError(path, err)
	}
	if err := fileversion.Check(path, data, choicesVersion); err != nil {
		return Choices{}, err
	}
	var choices Choices
	err = json.Unmarshal(bom.Trim(data), &choices)
	if err != nil || choices.Version != choicesVersion || choices.options().Validate() != nil {
		return Choices{}, diag.Fail("%s, which holds your choices from clinectl setup, is damaged", path).
			WithHint("delete that file, and run clinectl setup again")
	}
	return choices, nil
}

// Save returns the change that records the choices.
func (c Choices) Save(env platform.Env) store.Change {
	c.Version = choicesVersion
	return store.EditState(choicesPath(env), func([]byte) ([]byte, error) {
		return json.MarshalIndent(c, "", "  ")
	})
}

// RemoveChoices returns the change after which new servers are plain again.
func RemoveChoices(env platform.Env) store.Change {
	return store.EditState(choicesPath(env), func([]byte) ([]byte, error) { return nil, nil })
}

func (c Choices) options() wrap.Options { return wrap.Options{OnDemand: c.OnDemand, Tools: c.Tools} }

// Missing returns the chosen options that an entry lacks. A form of tools that it has is kept.
func (c Choices) Missing(entry live.Entry) wrap.Options {
	missing := c.options()
	has := entry.Proxy.Effective()
	if has.OnDemand {
		missing.OnDemand = false
	}
	if has.Tools != "" {
		missing.Tools = ""
	}
	return missing
}

// Edit returns the edit that gives a server the chosen options that it lacks.
func (c Choices) Edit(name string) Edit {
	return Change(name, func(entry *live.Entry) error {
		missing := c.Missing(*entry)
		if missing.OnDemand {
			entry.Wrapped = true
			entry.Proxy.OnDemand = true
		}
		if missing.Tools != "" {
			entry.Wrapped = true
			entry.Proxy.Tools = missing.Tools
		}
		return nil
	})
}

// Choices returns what a new server is to get. A record that cannot be read gives it nothing, and
// doctor reports that.
func (m Manager) Choices() Choices {
	choices, _ := ReadChoices(m.Env)
	return choices
}

func (c Choices) changeServers() bool { return c.OnDemand || c.Tools != "" || c.StoreCredentials }

// applyChoices gives the plan's new servers what the person chose in setup. They have passed the
// check as they were described, and each stays so unless it does as well through the proxy.
func (m Manager) applyChoices(ctx context.Context, plan *Plan, entries []changedEntry) error {
	choices := m.Choices()
	if !choices.changeServers() || plan.IgnoreChoices || plan.ofWholeFiles || plan.files[0].Target == "" {
		return nil
	}
	edits, err := m.chosenEdits(ctx, plan, entries, choices)
	if err != nil || len(edits) == 0 {
		return err
	}
	trial := *plan
	for _, checked := range plan.Checked {
		trial.addPersonal(edits[checked.Name]...)
	}
	wrapped, err := m.changedEntries(&trial)
	if err != nil {
		return err
	}
	wrapped = slices.DeleteFunc(wrapped, func(entry changedEntry) bool { return edits[entry.Name] == nil })
	results, err := m.try(ctx, &trial, wrapped)
	if err != nil {
		return err
	}
	for _, result := range results {
		i := slices.IndexFunc(plan.Checked, func(plain Checked) bool { return plain.Name == result.Name })
		if result.faresWorseThan(plan.Checked[i]) {
			m.say("%s does not work as well through the proxy, so it does not get your choices from setup.", result.Name)
			continue
		}
		plan.Checked[i] = result
		plan.addPersonal(edits[result.Name]...)
	}
	return m.dropUnusedSecrets(plan)
}

// chosenEdits returns, by server, the edits that give a new one the person's choices.
func (m Manager) chosenEdits(
	ctx context.Context, plan *Plan, entries []changedEntry, choices Choices,
) (map[string][]Edit, error) {
	after, err := m.foresee(plan)
	if err != nil {
		return nil, err
	}
	after = ownFiles(after, plan.Scope)
	edits := map[string][]Edit{}
	for i, changed := range entries {
		checked := plan.Checked[i]
		entry, damaged := after.Entry(changed.Name)
		// An editor's own login works only for a server that it dials itself.
		needsLogin := entry.Login.HasTokens() || checked.Probe != nil && checked.Probe.Login
		if !changed.isNew || checked.Refused || damaged != nil || needsLogin {
			continue
		}
		isOwn := plan.sync == nil
		if isOwn && choices.StoreCredentials && HoldsCredentials(entry.Server) {
			edits[entry.Name] = append(edits[entry.Name], plan.credentialsEdit(ctx, entry.Server))
		}
		if !choices.Missing(entry).IsZero() {
			edits[entry.Name] = append(edits[entry.Name], choices.Edit(entry.Name))
		}
	}
	return edits, nil
}

func (c *Checked) faresWorseThan(other Checked) bool {
	if c.Probe == nil || other.Probe == nil {
		return c.Refused
	}
	return c.Refused || len(other.Probe.Where(diag.Yes).Without(c.Probe.Where(diag.Yes))) > 0
}

package skillops

import (
	"context"
	"fmt"

	"clinectl/internal/diag"
	"clinectl/internal/servers/scope"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
	"clinectl/internal/tokens"
	"clinectl/platform"
)

func (m Manager) indexOf(skillsDir skillsrc.SkillsDir) skillindex.Index {
	if skillsDir.Scope == platform.ScopeGlobal {
		return skillindex.Global(m.Env)
	}
	return skillindex.At(skillsDir.Root)
}

func (m Manager) index(global bool) (skillindex.Index, error) {
	skillsDir, err := m.skillsDir(global)
	return m.indexOf(skillsDir), err
}

// CheckIndex reports an index that is stale or missing.
func (m Manager) CheckIndex(global bool) ([]diag.Finding, error) {
	index, err := m.index(global)
	if err != nil {
		return nil, err
	}
	if data := index.Read(); data != nil {
		return index.Check(store.View{}, data), nil
	}
	return []diag.Finding{index.Absent()}, nil
}

// RemoveIndex deletes the index, and takes it out of the plugin.
func (m Manager) RemoveIndex(ctx context.Context, global bool) (Result, error) {
	index, err := m.index(global)
	if err != nil {
		return Result{}, err
	}
	return m.Apply(ctx, index.Remove(), scope.ServeIndex(m.Env, index.Root, false))
}

// Indexed is an index that was written.
type Indexed struct {
	Result
	Tokens int
}

// WriteIndex writes the index, and for a project offers the plugin that brings it to subfolders.
func (m Manager) WriteIndex(ctx context.Context, global bool) (Indexed, error) {
	index, err := m.index(global)
	if err != nil {
		return Indexed{}, err
	}
	changes := []store.Change{index.Write(store.View{})}
	var notes []string
	if !global {
		switch wanted, err := m.wantsPlugin(ctx); {
		case err != nil:
			return Indexed{}, err
		case wanted:
			changes = append(changes, scope.ServeIndex(m.Env, index.Root, true))
		default:
			notes = []string{"started in a subfolder, the CLI skips this index. To fix that with a plugin: clinectl skill index --yes"}
		}
	}
	result, err := m.Apply(ctx, changes...)
	result.Notes = append(index.LeftOut(store.View{}), notes...)
	return Indexed{result, tokens.Estimate(string(index.Render(store.View{}, nil)))}, err
}

// wantsPlugin asks for the plugin, unless the person has it already.
func (m Manager) wantsPlugin(ctx context.Context) (wanted bool, err error) {
	if exists, _ := scope.HasPlugin(m.Env); exists || !m.Yes && !m.Prompter.CanAsk() {
		return exists, nil
	}
	m.Prompter.Say(diag.Plain.Of(fmt.Sprintf(
		"Started in a subfolder, the CLI skips a project's rules. To give it the index there, clinectl generates the plugin %s.",
		m.Env.Short(scope.PluginPath(m.Env)))))
	if m.Yes {
		return true, nil
	}
	return m.Command.Ask(true, func() (bool, error) { return m.Prompter.Confirm(ctx, "Set that up?", true) })
}

// MissingIndex reports that skills need an index, unless the project has switched that rule off.
func (m Manager) MissingIndex(global bool) []diag.Finding {
	index, err := m.index(global)
	if err != nil {
		return nil
	}
	return m.heedConfig(index.Missing())
}

// OfferIndex follows a command that has brought skills. It returns nil unless the person had the index written.
func (m Manager) OfferIndex(ctx context.Context, global bool) (*Indexed, error) {
	missing := m.MissingIndex(global)
	m.Prompter.Report(missing)
	if len(missing) == 0 || !m.Prompter.CanAsk() {
		return nil, nil
	}
	agreed, err := m.Command.Ask(false, func() (bool, error) { return m.Prompter.Confirm(ctx, "Write the skill index now?", true) })
	if err != nil || !agreed {
		return nil, err
	}
	indexed, err := m.WriteIndex(ctx, global)
	return &indexed, err
}

// WriteFirstIndex is OfferIndex for a person who has said yes in advance, for skills of any length.
func (m Manager) WriteFirstIndex(ctx context.Context, global bool) (*Indexed, error) {
	index, err := m.index(global)
	if err != nil || platform.Exists(index.Path) || index.CountSkills(store.View{}) == 0 {
		return nil, err
	}
	indexed, err := m.WriteIndex(ctx, global)
	return &indexed, err
}

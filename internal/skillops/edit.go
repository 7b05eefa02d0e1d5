package skillops

import (
	"bytes"
	"context"
	"path/filepath"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/internal/ui"
	"clinectl/platform"
	"clinectl/skills"
)

// Edited is a change to the file of one skill, with the findings on what it then holds.
type Edited struct {
	Result
	Name string
}

// Field is a text field of the frontmatter.
type Field struct{ Key, Text string }

// SetOptions say which fields of a skill change.
type SetOptions struct {
	Filter
	Name  string
	Unset []string
	Set   []Field // after Unset
}

// Set changes fields, and keeps all other bytes.
func (m Manager) Set(ctx context.Context, options SetOptions) (Edited, error) {
	for _, field := range options.Set {
		if err := skills.CheckField(field.Key, field.Text); err != nil {
			return Edited{}, diag.Usage("%w", err)
		}
	}
	return m.editOne(options.Filter, options.Name, func(skill *skills.Installed) (result Result, edited []byte, err error) {
		result, err = m.Apply(ctx, skill.Edit(func(data []byte) (_ []byte, err error) {
			edited, err = options.edit(data)
			return edited, err
		}))
		return result, edited, err
	})
}

func (o SetOptions) edit(data []byte) (_ []byte, err error) {
	for _, key := range o.Unset {
		if data, err = skills.DeleteField(data, key); err != nil {
			return nil, err
		}
	}
	for _, field := range o.Set {
		if data, err = skills.WithField(data, field.Key, field.Text); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// EditOptions say which skill the person edits by hand.
type EditOptions struct {
	Filter
	Name string
	// RunEditor returns what the person has saved in the draft.
	RunEditor func(ui.Draft) ([]byte, error)
}

// Edit has the person edit a copy of the skill's file, which then replaces it. Text that cannot be saved stays in the copy.
func (m Manager) Edit(ctx context.Context, options EditOptions) (Edited, error) {
	return m.editOne(options.Filter, options.Name, func(skill *skills.Installed) (result Result, edited []byte, err error) {
		original, err := platform.ReadFile(skill.Path)
		if err != nil {
			return result, nil, store.ReadError(skill.Path, err)
		}
		address := skills.Address(filepath.Dir(skill.Path), platform.ScopeProject)
		draft, err := ui.NewDraft(filepath.Join(address, host.SkillFileName), original)
		if err != nil {
			return result, nil, err
		}
		if edited, err = options.RunEditor(draft); err == nil {
			result, err = m.Apply(ctx, skills.ReplaceExactly(skill.Path, original, edited))
		}
		if saved, _ := platform.ReadFile(draft.Path); err != nil && !bytes.Equal(saved, original) {
			m.Prompter.Note("your text is kept in " + draft.Path)
		} else {
			draft.Discard()
		}
		return result, edited, err
	})
}

// editOne finds a skill, has save change it, and lints the text that save returns.
func (m Manager) editOne(filter Filter, name string, save func(*skills.Installed) (Result, []byte, error)) (Edited, error) {
	skill, err := m.finder(filter).preferred(name)
	if err != nil {
		return Edited{}, err
	}
	linter, err := m.linter()
	if err != nil {
		return Edited{}, err
	}
	result, text, err := save(skill)
	if err != nil {
		return Edited{}, err
	}
	result.Findings = linter.CheckSkill(skill.Path, text)
	result.notePinned(skill)
	return Edited{result, skill.Name}, nil
}

// SwitchOptions say which skills are switched on or off.
type SwitchOptions struct {
	Filter
	Names   []string
	Disable bool
}

// Switch enables or disables skills, as Cline's own switch does.
func (m Manager) Switch(ctx context.Context, options SwitchOptions) (Result, error) {
	edit := skills.Enable
	if options.Disable {
		edit = skills.Disable
	}
	find := m.finder(options.Filter)
	var changes []store.Change
	var readers host.Set
	for _, name := range options.Names {
		skill, err := find.preferred(name)
		if err != nil {
			return Result{}, err
		}
		changes = append(changes, skill.Edit(edit))
		readers = readers.Union(skill.Readers())
	}
	result, err := m.Apply(ctx, changes...)
	if len(readers.Without(host.HeedsSkillSwitch)) > 0 {
		result.Notes = []string{"the legacy host ignores the disabled field; there, use the switch in Cline's skills panel."}
	}
	return result, err
}

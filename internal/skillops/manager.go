// Package skillops does the work of the skill commands. Each takes an options struct, locates its skills,
// plans the changes, and has the store apply them together with the skill index.
package skillops

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
	"clinectl/platform"
	"clinectl/skills"
)

// Manager holds what is the same for every skill command.
type Manager struct {
	Env      platform.Env
	Command  store.Command
	Prompter Prompter
	Yes      bool // take yes for an answer
	// Config reads what the project has decided about findings.
	Config func() (lint.Config, error)
}

// Prompter is whoever runs the command. They are told here what they need to know before anything is written.
type Prompter interface {
	// CanAsk reports whether they may be prompted.
	CanAsk() bool
	Confirm(ctx context.Context, question string, preset bool) (bool, error)

	Progress(label string) (stop func())
	ShowDiff(diff string)
	Say(text diag.Styled)
	Note(message string)
	Warn(message, hint string)
	Report([]diag.Finding)
}

// Result is what a command changed, and what is left to say.
type Result struct {
	store.Outcome
	Findings []diag.Finding
	Notes    []string // to follow the summary
}

// Apply makes the changes as one undoable command, and keeps each existing index in step.
func (m Manager) Apply(ctx context.Context, changes ...store.Change) (Result, error) {
	done, err := m.Command.Apply(ctx, skillindex.Follow(m.Env, changes)...)
	return Result{Outcome: done}, err
}

// review shows what changes would do, and asks if there is someone to ask. They can be undone, so no one else need agree.
func (m Manager) review(ctx context.Context, question string, changes []store.Change) error {
	return m.getConsent(func() (bool, error) {
		previews, err := m.Command.Store.Preview(changes...)
		for _, preview := range previews {
			m.Prompter.ShowDiff(preview.Diff)
		}
		if err != nil || len(previews) == 0 || !m.Prompter.CanAsk() {
			return true, err
		}
		return m.Prompter.Confirm(ctx, question, false)
	})
}

// getConsent turns a no into an error.
func (m Manager) getConsent(ask func() (bool, error)) error {
	agreed, err := m.Command.Ask(true, ask)
	if err == nil && !agreed {
		return diag.Refuse("declined; nothing was changed")
	}
	return err
}

func (m Manager) scan() skills.Inventory { return skills.Scan(m.Env.SkillDirs()) }

// skillsDir returns the folder that new and shared skills go to.
func (m Manager) skillsDir(global bool) (skillsrc.SkillsDir, error) {
	if global {
		return skillsrc.GlobalSkillsDir(m.Env), nil
	}
	skillsDir, ok := skillsrc.ProjectSkillsDir(m.Env)
	if !ok {
		return skillsDir, diag.Usage("the home folder is not a project").WithHint("run this in a project, or add --global")
	}
	return skillsDir, nil
}

func (m Manager) linter() (lint.Linter, error) {
	config, err := m.Config()
	return lint.Linter{Env: m.Env, Config: config}, err
}

// heedConfig applies the project's clinectl.yaml. A fault in that file is for lint and doctor to report.
func (m Manager) heedConfig(findings []diag.Finding) []diag.Finding {
	config, _ := m.Config()
	return config.Filter(findings)
}

// shadowNotes says which of the skills just written Cline passes over, and which others they hide.
func (m Manager) shadowNotes(folders ...string) (notes []string) {
	if len(folders) == 0 {
		return nil
	}
	for _, skill := range m.scan().Skills {
		for _, shadow := range skill.Shadows() {
			if slices.Contains(folders, skill.Root()) || slices.Contains(folders, filepath.Dir(shadow.Path)) {
				notes = append(notes,
					fmt.Sprintf("%s will use %s, which shadows %s.", shadow.Hosts, m.Env.Short(shadow.Path), m.Env.Short(skill.Path)))
			}
		}
	}
	return notes
}

// notePinned warns that a change to a shared skill counts as a local edit.
func (r *Result) notePinned(skill *skills.Installed) {
	isChanged := func(change store.Result) bool { return change.Path == skill.Path }
	if slices.ContainsFunc(r.Changes, isChanged) && skillsrc.Pinned(skill.Root()) {
		r.Notes = append(r.Notes,
			skill.Name+" is pinned, so this is a local edit: `skill sync --check` reports it, and `skill update` needs --force.")
	}
}

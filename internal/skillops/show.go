package skillops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
	"clinectl/internal/usage"
	"clinectl/platform"
	"clinectl/skills"
)

// List returns the skills by name. Of two with one name, the one that Cline prefers comes first.
func (m Manager) List(filter Filter) []*skills.Installed {
	inventory := filter.narrow(m.scan()).Distinct()
	for _, folder := range inventory.Unreadable {
		m.Prompter.Note(fmt.Sprintf("cannot read %s: %s", m.Env.Short(folder.Path), folder.Err))
	}
	list := inventory.Skills
	slices.Reverse(list)
	slices.SortStableFunc(list, func(x, y *skills.Installed) int { return cmp.Compare(strings.ToLower(x.Name), strings.ToLower(y.Name)) })
	return list
}

// Detail is all that is known of one skill.
type Detail struct {
	Skill    *skills.Installed `json:"-"`
	Shadows  []string          `json:"shadows"` // the copies that it hides
	Pin      *skillsrc.Pin     `json:"pin"`
	Files    []string          `json:"files"`
	Findings []diag.Finding    `json:"findings"`
}

// Show describes the copy that Cline prefers.
func (m Manager) Show(filter Filter, name string) (Detail, error) {
	find := m.finder(filter)
	found, err := find.copies(name)
	if err != nil {
		return Detail{}, err
	}
	skill := found[0]
	data, err := platform.ReadFile(skill.Path)
	if err != nil {
		return Detail{}, store.ReadError(skill.Path, err)
	}
	linter, err := m.linter()
	if err != nil {
		return Detail{}, err
	}
	return Detail{
		Skill: skill, Shadows: find.all.HiddenBy(skill), Pin: m.pinOf(skill), Files: skill.SupportingFiles(),
		Findings: linter.CheckSkill(skill.Path, data),
	}, nil
}

func (m Manager) pinOf(skill *skills.Installed) *skillsrc.Pin {
	skillsDir, ok := skillsrc.SkillsDirAt(m.Env, skill.Dir.Path)
	if !ok {
		return nil
	}
	pins, err := skillsDir.Pins()
	if err != nil {
		m.Prompter.Note(err.Error())
	}
	if pin, pinned := pins[skill.Folder]; pinned {
		return &pin
	}
	return nil
}

// ShowAsModel returns what the model gets of a skill.
func (m Manager) ShowAsModel(filter Filter, name string) (usage.SkillView, error) {
	find := m.finder(filter)
	found, err := find.copies(name)
	if err != nil {
		return usage.SkillView{}, err
	}
	return usage.ViewSkill(m.Env, find.all, found[0])
}

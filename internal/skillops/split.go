package skillops

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
	"clinectl/platform"
	"clinectl/skills"
)

// SplitOptions say which skills are made to fit, and how.
type SplitOptions struct {
	Filter
	skills.Choice
	Names []string // or paths. None means all that are cut and not pinned: the project's, or with Global the person's own
	// Ask lets the person choose the sections of a single skill. It is called only if they can be asked, and gave no Choice.
	Ask func(context.Context, *skills.Installed) (skills.Choice, error)
}

// Split is what became of one skill.
type Split struct {
	Name  string        `json:"name"`
	Size  int           `json:"size"`
	Moved []skills.Part `json:"moved"`
}

// Splits is the result of Manager.Split.
type Splits struct {
	Result
	Skills []Split
}

// Split moves sections of over-long skills to files.
func (m Manager) Split(ctx context.Context, options SplitOptions) (Splits, error) {
	found, err := m.skillsToSplit(options)
	if err == nil {
		err = skills.CheckChoice(found, options.Choice)
	}
	if err == nil && len(found) == 1 && m.Prompter.CanAsk() && len(options.Move)+len(options.Keep) == 0 {
		options.Choice, err = options.Ask(ctx, found[0])
	}
	if err != nil {
		return Splits{}, err
	}
	splits := Splits{Skills: []Split{}}
	var changes []store.Change
	for _, skill := range found {
		split, own, err := skill.Split(options.Choice)
		if err != nil {
			return Splits{}, err
		}
		changes = append(changes, own...)
		splits.Skills = append(splits.Skills, Split{skill.Name, split.Length, split.Parts})
	}
	if err := m.review(ctx, "Split like this?", changes); err != nil {
		return Splits{}, err
	}
	splits.Result, err = m.Apply(ctx, changes...)
	for _, skill := range found {
		splits.notePinned(skill)
	}
	return splits, err
}

// skillsToSplit takes a skill outside Cline's folders too, as in a repository of skills.
func (m Manager) skillsToSplit(options SplitOptions) (found []*skills.Installed, _ error) {
	if len(options.Names) == 0 {
		return m.truncated(Filter{Global: options.Global, Project: !options.Global}), nil
	}
	find := m.finder(options.Filter)
	for _, name := range options.Names {
		skill, err := find.preferred(name)
		if err != nil {
			skill = cmp.Or(skills.Open(m.Env.Abs(name)), skills.Open(m.Env.Abs(filepath.Join("skills", name))))
			if skill == nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(found, func(other *skills.Installed) bool { return platform.SameFile(other.Path, skill.Path) }) {
			found = append(found, skill)
		}
	}
	return found, nil
}

// truncated returns the skills that Cline cuts, less the pinned ones.
func (m Manager) truncated(filter Filter) (found []*skills.Installed) {
	for _, skill := range filter.narrow(m.scan()).Distinct().Skills {
		switch {
		case !skill.Truncated():
		case skillsrc.Pinned(skill.Root()):
			m.Prompter.Note(skill.Name + " is pinned, so it stays as it is. The model can read it whole after: clinectl skill index")
		default:
			found = append(found, skill)
		}
	}
	return found
}

package skillops

import (
	"context"

	"clinectl/internal/diag"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
	"clinectl/skills"
)

// RenameOptions give a skill's old and new name.
type RenameOptions struct {
	Filter
	From, To string
}

// Rename changes a skill's folder, its name, the links to it and its pin together.
func (m Manager) Rename(ctx context.Context, options RenameOptions) (Result, error) {
	if err := skills.CheckName(options.To); err != nil {
		return Result{}, diag.Usage("%w", err)
	}
	find := m.finder(options.Filter)
	skill, err := find.only(options.From)
	if err != nil {
		return Result{}, err
	}
	changes, err := find.all.Rename(skill, options.To)
	if err != nil {
		return Result{}, err
	}
	for _, folder := range append(find.all.Aliases(skill), skill) {
		if skillsDir, ok := skillsrc.SkillsDirAt(m.Env, folder.Dir.Path); ok {
			pinChanges, err := skillsDir.Rename(folder.Folder, options.To, find.all.Readdresser(skill, options.To))
			if err != nil {
				return Result{}, err
			}
			changes = append(changes, pinChanges...)
		}
	}
	return m.Apply(ctx, changes...)
}

// RemoveOptions name the skills to delete.
type RemoveOptions struct {
	Filter
	Names []string
}

// Remove deletes skills, the links to them and their pins.
func (m Manager) Remove(ctx context.Context, options RemoveOptions) (Result, error) {
	find := m.finder(options.Filter)
	var changes []store.Change
	for _, name := range options.Names {
		removal, err := find.planRemoval(name, options.Global)
		if err != nil {
			return Result{}, err
		}
		changes = append(changes, removal...)
	}
	return m.Apply(ctx, changes...)
}

func (f finder) planRemoval(name string, global bool) ([]store.Change, error) {
	// A skill that is pinned but not installed has only its pin to remove.
	skillsDir, err := f.skillsDir(global)
	folder := skillsDir.Folder(name)
	if err == nil && skillsrc.Pinned(folder) && f.all.At(folder) == nil {
		_, err := skillsDir.Pins()
		if err != nil || len(f.filtered.Named(name)) == 0 {
			return skillsDir.Forget(name), err
		}
		return nil, diag.Refuse("%s is pinned but not installed, and another skill has that name; nothing was changed", name).
			WithHint("install it with `%s`, then give the path of the one to remove", skillsDir.Command("sync"))
	}
	skill, err := f.only(name)
	if err != nil {
		return nil, err
	}
	folders := []*skills.Installed{skill}
	switch {
	case !skill.IsLink(): // no link may be left to dangle
		folders = append(folders, f.all.Aliases(skill)...)
	case f.all.At(f.Env.Abs(name)) != skill: // a link that is named by its path goes alone
		folders = append(folders, f.filtered.Aliases(skill)...)
	}
	var changes []store.Change
	for _, folder := range folders {
		changes = append(changes, folder.Remove())
		if skillsDir, ok := skillsrc.SkillsDirAt(f.Env, folder.Dir.Path); ok {
			changes = append(changes, skillsDir.Forget(folder.Folder)...)
		}
	}
	return changes, nil
}

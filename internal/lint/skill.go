package lint

import (
	"maps"
	"path/filepath"
	"slices"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
	"clinectl/skills"
)

// CheckSkill judges a SKILL.md that has, or is about to get, these bytes.
func (l Linter) CheckSkill(path string, data []byte) []diag.Finding {
	return l.Check(Input{Path: path, Kind: diag.KindSkill, Data: data}).Findings
}

// PlannedSkill is a skill that is not on disk yet.
type PlannedSkill struct {
	Folder string // absolute
	Tree   store.Tree
}

func (p PlannedSkill) has(path string) bool {
	inner, err := filepath.Rel(p.Folder, path)
	return err == nil && p.Tree.Has(filepath.ToSlash(inner))
}

// CheckPlanned judges skills that will be written together, and so may link to each other.
func (l Linter) CheckPlanned(planned ...PlannedSkill) []diag.Finding {
	var results []result
	for _, skill := range planned {
		exists := func(relative string) bool {
			path := filepath.Join(skill.Folder, relative)
			return !filepath.IsLocal(relative) && platform.Exists(path) ||
				slices.ContainsFunc(planned, func(other PlannedSkill) bool { return other.has(path) })
		}
		path := filepath.Join(skill.Folder, host.SkillFileName)
		data := skill.Tree[host.SkillFileName].Data
		results = append(results, l.check(Input{Path: path, Kind: diag.KindSkill, Data: data, exists: exists}))
		for _, name := range slices.Sorted(maps.Keys(skill.Tree)) {
			if node := skill.Tree[name]; node.Mode.IsRegular() && skills.IsSupportingText(name) {
				results = append(results, l.checkSupporting(Input{Path: filepath.Join(skill.Folder, name), Data: node.Data}))
			}
		}
	}
	return join(results...).Findings
}

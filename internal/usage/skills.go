package usage

import (
	"slices"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/tokens"
	"clinectl/platform"
	"clinectl/skills"
)

// SkillView is a skill as the CLI and the extension give it to the model.
type SkillView struct {
	Name      string `json:"name"`
	Before    string `json:"before"`
	Index     string `json:"index"` // its lines in the skill index, if there is one
	After     string `json:"after"`
	Truncated bool   `json:"truncated"`
}

func offeredNames(inventory skills.Inventory) (names []string) {
	for _, skill := range inventory.Distinct().Skills {
		if skill.IsOffered() {
			names = append(names, skill.Name)
		}
	}
	return names
}

// ViewSkill refuses a skill of which the model gets nothing.
func ViewSkill(env platform.Env, inventory skills.Inventory, skill *skills.Installed) (SkillView, error) {
	if !skill.IsOffered() {
		return SkillView{}, diag.Refuse("the model gets nothing of %s: it is disabled, dropped or shadowed", skill.Path).
			WithHint("see which with: clinectl skill show %s", diag.Shell(skill.Name))
	}
	view := SkillView{
		Name:      skill.Name,
		Before:    host.SkillList(offeredNames(inventory)),
		After:     skill.Activation(),
		Truncated: skill.Truncated(),
	}
	for _, index := range skillindex.Here(env) {
		for line := range strings.Lines(string(index.Read())) {
			if strings.HasPrefix(line, "- `"+index.Address(skill.Root())+"`") ||
				strings.HasPrefix(line, "- `"+index.Address(skill.Path)+"`") {
				view.Index += line
			}
		}
	}
	return view, nil
}

// addSkills counts what the CLI and the extension send of each skill, which is its name.
func (m *measurement) addSkills() {
	if m.isOff(host.SkillsTool) {
		return
	}
	names := offeredNames(skills.Scan(m.env.SkillDirs()))
	for _, plugin := range m.plugins {
		for _, skill := range plugin.Skills {
			names = append(names, skill.Name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		m.Skills = append(m.Skills, Named{Name: name, Tokens: tokens.Estimate(", " + name)})
	}
}

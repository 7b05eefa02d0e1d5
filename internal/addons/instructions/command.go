package instructions

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/lazy"
	"clinectl/skills"
)

var notInCommand = lazy.Pattern(`[^\p{L}\p{N}_.:@]+`)

// commandOf returns what Cline makes of a workflow's or a skill's name, to be typed after the slash.
func commandOf(name string) string {
	return strings.Trim(notInCommand().ReplaceAllString(strings.ToLower(name), "-"), "-")
}

// checkCommand reports a workflow that does not start when its name is typed.
func (t text) checkCommand(name string) {
	command := commandOf(name)
	if command == "" {
		return
	}
	if strings.ContainsFunc(name, unicode.IsSpace) {
		message := fmt.Sprintf("a command ends at a space, so this workflow is /%s in %s", command, addons.Who(t.parsing))
		t.Report(ruleCommand, t.parsing, message, "type that, or write the name with hyphens for the spaces")
	}
	t.checkTakenBySkill(command)
}

// checkTakenBySkill looks only at the project's skills, so that the result is the same on every machine.
func (t text) checkTakenBySkill(command string) {
	if t.Place.Root == "" {
		return
	}
	left := t.parsing
	for _, folder := range host.ProjectSkillFolders {
		skill := skills.Open(filepath.Join(t.Place.Root, filepath.FromSlash(folder.Path), command))
		if skill == nil || skill.Disabled || commandOf(skill.Name) != command {
			continue
		}
		hosts := left.Intersect(folder.Hosts).Intersect(skill.Loads)
		left = left.Without(hosts)
		message := fmt.Sprintf("/%s starts the skill %s/%s, and never this workflow, in %s",
			command, folder.Path, command, addons.Who(hosts))
		t.Report(ruleTakenBySkill, hosts, message, "rename the workflow, or delete it if the skill replaces it")
	}
}

package plugins

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/lazy"
	"clinectl/skills"
)

// readSkill holds a skill to the Agent Skills specification, as the CLI does only in a plugin.
func readSkill(file *addons.File) (Skill, bool) {
	const dropped = "the skill"
	doc := skills.ParseDocument(file.Data)
	if !doc.HasFrontmatter() || !doc.EndsAtFence("") {
		report(file, 0, `the file does not start with fields between two lines of "---"`, dropped,
			`start it with "---", "name: …", "description: …" and "---"`)
		return Skill{}, false
	}
	before := len(file.Findings)
	for _, problem := range doc.SyntaxErrors() {
		report(file, problem.Offset, problem.Cause, dropped, problem.Hint, problem.Fix...)
	}
	if len(file.Findings) > before {
		return Skill{}, false
	}
	for _, key := range []string{"name", "description"} {
		if doc.Value(key).Key == "" {
			report(file, 0, "the frontmatter has no "+key, dropped, "add the line: "+key+": …")
		}
	}
	folder := norm.NFKC.String(filepath.Base(filepath.Dir(file.Path)))
	for _, value := range doc.Values() {
		if cause, hint := checkSkillField(value, folder); cause != "" {
			report(file, value.Start, fmt.Sprintf("the field %q %s", value.Key, cause), dropped, hint)
		}
	}
	skill := Skill{Name: folder, Description: host.Trim(doc.Value("description").Text), Path: file.Path}
	return skill, len(file.Findings) == before
}

// longestFields has the fields that hold text, and the limits of those that may not be empty.
var longestFields = map[string]int{
	"name": 64, "description": 1024, "compatibility": 500, "license": 0, "allowed-tools": 0,
}

var skillName = lazy.Pattern(`^[\p{L}\p{N}]+(-[\p{L}\p{N}]+)*$`)

func checkSkillField(value skills.Value, folder string) (cause, hint string) {
	if value.Key == "metadata" {
		isOther := func(t skills.Type) bool { return t != skills.TypeText }
		if value.Type != skills.TypeMapping || slices.ContainsFunc(value.ItemTypes, isOther) {
			return "is not a mapping of texts", "put each value below it in quotes"
		}
		return "", ""
	}
	longest, isKnown := longestFields[value.Key]
	text := host.Trim(value.Text)
	name := norm.NFKC.String(text)
	switch {
	case !isKnown:
		return "is not allowed in a plugin's skill", `move it below "metadata:", with its value in quotes`
	case value.Type != skills.TypeText:
		return "is not text", "write it in quotes"
	case longest > 0 && (text == "" || host.Length(text) > longest):
		return "is empty or too long", fmt.Sprintf("write up to %d characters", longest)
	case value.Key == "name" && (name != strings.ToLower(name) || !skillName().MatchString(name)):
		return "is not a valid name", "write lower-case letters and digits, with single hyphens between them"
	case value.Key == "name" && name != folder:
		return "differs from the folder's name", "rename the folder, or write: name: " + folder
	}
	return "", ""
}

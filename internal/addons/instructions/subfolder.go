package instructions

import (
	"slices"
	"strings"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/skillops/skillindex"
	"clinectl/platform"
)

// SentFrom returns the rules that the CLI sends by itself when it is started in a folder.
func SentFrom(places *addons.Places, folder string) []Item {
	return Active(Scan(places.Folders(diag.KindRule, folder), nil), host.CLI)
}

// MissedFrom returns the rules that the CLI sends from a project's root, and not from a folder in
// it. One whose text it sends anyway is not missed. The skill index is left to its own code.
func MissedFrom(places *addons.Places, root, folder string) []Item {
	if platform.SameFile(root, folder) {
		return nil
	}
	sent := map[string]bool{}
	for _, rule := range SentFrom(places, folder) {
		sent[rule.Text] = true
	}
	return slices.DeleteFunc(SentFrom(places, root), func(rule Item) bool {
		return sent[rule.Text] || !rule.InProject || rule.IsSkillIndex()
	})
}

// IsSkillIndex reports whether the item is the rule that clinectl skill index writes.
func (item Item) IsSkillIndex() bool { return skillindex.IsIndex([]byte(item.Text)) }

// ForSubfolder returns the text through which clinectl's plugin adds the rules that are missed.
func ForSubfolder(root string, missed []Item) string {
	if len(missed) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("# Rules of the project\nPaths in them start at " + root + ".\n\n")
	for _, rule := range missed {
		text.WriteString(host.RuleAsSent(rule.Name, rule.Text))
	}
	return text.String()
}

// MissedFinding says that the CLI skips these rules in a subfolder. It is a warning for someone
// who is in one, and otherwise a note.
func MissedFinding(missed []Item, inSubfolder bool) diag.Finding {
	rule := ruleMissed
	if !inSubfolder {
		rule = addons.AsNote(rule)
	}
	message := "started in a subfolder, the CLI skips the project's " + diag.Count(len(missed), "rule")
	hint := "let clinectl's plugin add them there: clinectl doctor --fix"
	return rule.Finding(host.LoadsPlugins.Names(), message, hint)
}

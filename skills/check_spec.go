package skills

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// knownKeys returns the fields that Cline or the specification defines.
func knownKeys() []string {
	return []string{"name", "description", "disabled", "enabled", "license", "compatibility", "metadata", "allowed-tools"}
}

// nameFault says how a name breaks the Agent Skills specification, to follow the words "the name". It is "" for a good one.
func nameFault(name string) string {
	odd := strings.IndexFunc(name, func(r rune) bool {
		return r != '-' && !unicode.IsDigit(r) && !unicode.IsMark(r) && (!unicode.IsLetter(r) || unicode.IsUpper(r))
	})
	switch {
	case name == "":
		return "is empty"
	case odd >= 0:
		r, _ := utf8.DecodeRuneInString(name[odd:])
		return fmt.Sprintf("has %q in it, where only lower-case letters, digits and hyphens belong", string(r))
	case utf8.RuneCountInString(name) > nameLimit:
		return fmt.Sprintf("is longer than %d characters", nameLimit)
	case name[0] == '-' || name[len(name)-1] == '-' || strings.Contains(name, "--"):
		return "has a hyphen first, last or doubled"
	}
	return ""
}

func (l *linter) checkSpecification() {
	const consequence = "; Cline accepts that, but other agents may not"
	for _, field := range l.Fields {
		kind := field.kindOn(host.CLI)
		value := field.Value()
		switch length := utf8.RuneCountInString(host.Trim(value)); {
		case field.node == nil:
		case field.Key == "name" && kind == kindString && value != "":
			// A name that differs from a well-named folder has its finding already.
			fault := nameFault(value)
			renamingToFolderFixesIt := value != l.Folder && l.Hosts.Has(host.Legacy) && nameFault(l.Folder) == ""
			if fault != "" && !renamingToFolderFixesIt {
				l.report(ruleNameFormat, host.All, field.ValueStart, "the name "+fault+consequence,
					"give the skill and its folder a name such as release-notes")
			}
		case field.Key == "description" && value != "" && (length == 0 || length > descriptionLimit):
			l.report(ruleDescriptionLength, host.All, field.ValueStart,
				fmt.Sprintf("the description has %d characters, and the specification allows 1 to %d%s", length,
					descriptionLimit, consequence),
				"say briefly what the skill does and when to use it, and keep the rest for the body")
		default:
			if wanted := wantedFormat(field, length); wanted != "" {
				l.report(ruleFieldFormat, host.All, field.Start, fmt.Sprintf("%q breaks the specification%s", field.Key, consequence),
					"write it as "+wanted)
			}
		}
	}
}

// wantedFormat returns the form that the specification asks of an optional field, if the field has another.
func wantedFormat(field Field, length int) string {
	kind := field.kindOn(host.CLI)
	collection := kind == kindList || kind == kindMapping
	switch {
	case field.Key == "compatibility" && (length == 0 || length > compatibilityLimit):
		return fmt.Sprintf("1 to %d characters of text", compatibilityLimit)
	case field.Key == "license" && collection:
		return "the name of a licence, or of a file beside the skill"
	case field.Key == "allowed-tools" && collection:
		return "one string, with spaces between the tools"
	case field.Key == "metadata" && kind != kindMapping && kind != kindNull:
		return "a mapping from names to text"
	}
	return ""
}

// meantKey returns the absent known field of which key is a misspelling, or "".
func (s *Skill) meantKey(key string) string {
	if slices.Contains(knownKeys(), key) {
		return ""
	}
	// A slip in a word as short as "name" gives another word, and other agents' fields extend the known ones.
	meant, near := diag.Nearest(key, knownKeys())
	lower := strings.ToLower(key)
	if _, present := s.Field(meant); !near || present || lower != meant &&
		(meant == "name" || lower[0] != meant[0] || len(key) < len(meant)-2 || len(key) > len(meant)+1) {
		return ""
	}
	return meant
}

func (l *linter) checkTypos() {
	for _, field := range l.Fields[:min(len(l.Fields), maxFields)] {
		if !isPlainKey(field.Key) {
			continue
		}
		// Both spellings of "licence" are words, and Cline reads neither.
		meant := l.meantKey(field.Key)
		if meant == "" || field.Key == "licence" {
			continue
		}
		var fix []diag.Edit
		if strings.EqualFold(field.Key, meant) && l.text[field.Start] == field.Key[0] && (meant == "name" || meant == "description") &&
			field.kindOn(host.CLI) == kindString {
			fix = append(fix, diag.Edit{Start: field.Start, End: field.Start + len(meant), New: meant})
		}
		message := fmt.Sprintf("no host knows the field %s, so it has no effect", quoteShort(field.Key))
		l.report(ruleFieldTypo, host.All, field.Start, message, fmt.Sprintf("did you mean %q?", meant), fix...)
	}
}

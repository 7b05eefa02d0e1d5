package skills

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"clinectl/internal/cline/host"
)

// The Agent Skills specification's limits, in characters.
const (
	nameLimit          = 64
	descriptionLimit   = 1024
	compatibilityLimit = 500
)

// CheckName says why a new skill cannot have this name, if it cannot.
func CheckName(name string) error {
	switch slug := Slug(name); {
	case name != "" && slug == name && filepath.IsLocal(name):
		return nil
	case slug == "" || slug == name:
		return fmt.Errorf("%q cannot name a skill: use up to %d lower-case letters, digits and single hyphens", name, nameLimit)
	default:
		return fmt.Errorf("%q cannot name a skill: use up to %d lower-case letters, digits and single hyphens, as in %q", name, nameLimit,
			slug)
	}
}

// Slug returns the valid name that is nearest to text. It is empty if text has no letter or digit to keep.
func Slug(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(words, "-")
	return strings.TrimRight(slug[:min(len(slug), nameLimit)], "-")
}

// CheckField says why a text field of the frontmatter cannot have this value, if it cannot.
func CheckField(key, text string) error {
	limit, limited := map[string]int{"description": descriptionLimit, "compatibility": compatibilityLimit}[key]
	switch length := utf8.RuneCountInString(text); {
	case host.Trim(text) == "":
		return fmt.Errorf("the %s cannot be empty", key)
	case limited && length > limit:
		return fmt.Errorf("the %s has %d characters, and the limit is %d", key, length, limit)
	}
	return nil
}

package secrets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clinectl/internal/diag"
)

const maxNameLength = 128

// Reference returns the text that stands for a secret in an entry.
func Reference(name string) string { return "${secret:" + name + "}" }

// ValidateName says why a secret cannot have this name, if it cannot.
// The error never repeats the name: NAME=value is a likely slip.
func ValidateName(name string) error {
	if name == "" || len(name) > maxNameLength || strings.ContainsFunc(name, notInName) || name[0] == '-' {
		return diag.Usage("a secret's name has up to %d letters, digits, dots, underscores and hyphens, and no hyphen first", maxNameLength)
	}
	return nil
}

func notInName(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("._-", r)
}

// NamePart makes text fit to be half of a secret's name.
func NamePart(text string) string {
	const maxPart = maxNameLength/2 - 8
	text = strings.TrimLeft(strings.Join(strings.FieldsFunc(text, notInName), "-"), "-")
	return text[:min(len(text), maxPart)]
}

// SuggestName returns a valid name, such as "github.TOKEN", for a server's variable, header or flag.
// It is none of the names in taken.
func SuggestName(server, key string, taken ...string) string {
	base := cmp.Or(NamePart(server), "server") + "." + NamePart(key)
	name := base
	for n := 2; slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// Meant returns the secret in use that a person most likely meant by name, which no server uses. Users gives the servers by secret.
func Meant(name string, users map[string][]string) (string, bool) {
	inUse := slices.Sorted(maps.Keys(users))
	for _, known := range inUse {
		if slices.Contains(users[known], name) || strings.HasSuffix(known, "."+name) {
			return known, true
		}
	}
	return diag.Nearest(name, inUse)
}

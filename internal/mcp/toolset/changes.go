package toolset

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"clinectl/config"
	"clinectl/internal/jsontext"
	"clinectl/internal/redact"
)

// canonical returns the parts of a definition that the model or an approval depends on.
// The keys are sorted and the spacing is fixed, so that equal definitions give equal text.
func (t Tool) canonical() string {
	parts := map[string]any{} // decoded, so that the encoder sorts the keys
	for _, key := range []string{"title", "description", "inputSchema", "annotations"} {
		var part any
		if json.Unmarshal([]byte(config.Field(t.Result, key).Raw), &part) == nil {
			parts[key] = part
		}
	}
	text, _ := jsontext.Indented(parts) // Values that came from JSON always encode.
	return string(text)
}

// Digest is equal for two definitions that say the same. It is stored in locked entries.
func (t Tool) Digest() string {
	sum := sha256.Sum256([]byte(t.canonical()))
	return base64.RawURLEncoding.EncodeToString(sum[:16])
}

// Digests returns each tool's Digest by its name.
func (l List) Digests() map[string]string {
	digests := make(map[string]string, len(l))
	for _, tool := range l {
		digests[tool.Name()] = tool.Digest()
	}
	return digests
}

// Changes is how one list of tools differs from an earlier one.
type Changes struct {
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Changed []string `json:"changed"`
	Diff    string   `json:"diff"` // of the added and the changed, with credentials masked
}

// Compare returns the tools that were added, removed or changed. It ignores the order of the tools.
func Compare(before, after List) Changes {
	changes := Changes{Added: []string{}, Removed: []string{}, Changed: []string{}}
	earlier := make(map[string]string, len(before))
	for _, tool := range before {
		earlier[tool.Name()] = tool.canonical()
	}
	var diff strings.Builder
	present := make(map[string]bool, len(after))
	for _, tool := range after {
		name := tool.Name()
		now := tool.canonical()
		was, known := earlier[name]
		switch {
		case !known:
			changes.Added = append(changes.Added, name)
			fmt.Fprintf(&diff, "+ %q: %q\n", name, tool.Description())
		case was != now:
			changes.Changed = append(changes.Changed, name)
			oldLabel := fmt.Sprintf("%q, accepted", name)
			newLabel := fmt.Sprintf("%q, now", name)
			diff.WriteString(udiff.Unified(oldLabel, newLabel, was, now))
		}
		present[name] = true
	}
	for _, name := range before.Names() {
		if !present[name] {
			changes.Removed = append(changes.Removed, name)
		}
	}
	changes.Diff = redact.MaskTokens(diff.String())
	return changes
}

// IsEmpty reports whether the lists say the same.
func (c Changes) IsEmpty() bool { return len(c.Added)+len(c.Removed)+len(c.Changed) == 0 }

// String gives "added a, b; changed c".
func (c Changes) String() string {
	var parts []string
	add := func(verb string, names []string) {
		if len(names) > 0 {
			parts = append(parts, verb+" "+strings.Join(names, ", "))
		}
	}
	add("added", c.Added)
	add("removed", c.Removed)
	add("changed", c.Changed)
	return strings.Join(parts, "; ")
}

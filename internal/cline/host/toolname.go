package host

import (
	"crypto/sha1" //nolint:gosec // Cline's choice; the hash only shortens a name.
	"encoding/hex"

	"clinectl/internal/lazy"
)

// MaxToolName is the longest tool name that a model is offered.
const MaxToolName = 64

// A hashed name is the start of the plain name, an underscore, and the first digits of the hash.
const (
	toolNameHashDigits = 8
	maxBeforeHash      = MaxToolName - len("_") - toolNameHashDigits
)

var notPlain = lazy.Pattern(`[^A-Za-z0-9_-]+`)

// ToolName returns the name under which the SDK hosts offer a tool to the model, and whether they hashed it.
// The extension keys its approval rules by the unhashed name, so a hashed tool runs unasked.
func ToolName(server, tool string) (name string, hashed bool) {
	raw := server + "__" + tool
	plain := notPlain().ReplaceAllString(raw, "_")
	if plain == raw && len(raw) <= MaxToolName {
		return raw, false
	}
	sum := sha1.Sum([]byte(raw)) //nolint:gosec // See the import.
	keep := min(len(plain), maxBeforeHash)
	return plain[:keep] + "_" + hex.EncodeToString(sum[:])[:toolNameHashDigits], true
}

// HashesEveryTool reports whether the server's name alone makes ToolName hash all of its tools.
func HashesEveryTool(server string) bool {
	_, hashed := ToolName(server, "x")
	return hashed
}

// ToolPrefix returns how the name of each of a server's tools starts, hashed or not.
func ToolPrefix(server string) string {
	plain := notPlain().ReplaceAllString(server+"__", "_")
	return plain[:min(len(plain), maxBeforeHash)]
}

package redact

import (
	"slices"

	"clinectl/internal/lazy"
)

var prosePattern = lazy.Pattern(`("(?:description|title|instructions|default)"\s*:\s*")((?:[^"\\]|\\.)*)`)

// MaskProse masks the known values in the descriptions of a JSON text, such as a list of tools.
// Names, choices and addresses stay as they are, because calls depend on them.
func (k Known) MaskProse(text string) string {
	const shortest = 6 // a shorter value is more likely to be a word of the description
	long := slices.DeleteFunc(slices.Clone(k), func(value string) bool { return len(value) < shortest })
	if len(long) == 0 || long.MaskValues(text) == text {
		return text
	}
	return prosePattern().ReplaceAllStringFunc(text, func(field string) string {
		parts := prosePattern().FindStringSubmatch(field)
		return parts[1] + long.MaskValues(parts[2])
	})
}

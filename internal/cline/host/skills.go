package host

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

// SkillFileName is the one name under which hosts look for a skill in its folder.
const SkillFileName = "SKILL.md"

// MaxActivation is the length, in UTF-16 code units, past which the SDK hosts cut the middle out of a skill.
const MaxActivation = 8000

// MaxAliasUses is how often the SDK hosts' YAML parser lets one anchor be used, its definition included.
const MaxAliasUses = 100

// Activation returns what the SDK hosts put before and after a skill's body when the model calls for it.
func Activation(name, description string) (before, after string) {
	if description != "" {
		description = "Description: " + description + "\n\n"
	}
	return "<command-name>" + name + "</command-name>\n<command-instructions>\n" + description, "\n</command-instructions>"
}

// CutActivation returns an activation as the model gets it.
func CutActivation(text string) string {
	units := utf16.Encode([]rune(text))
	if len(units) <= MaxActivation {
		return text
	}
	kept := ActivationKept(len(units))
	lost := len(units) - 2*keptBeside(len(units)-MaxActivation)
	return string(utf16.Decode(units[:kept])) + cutMarker(lost) + string(utf16.Decode(units[len(units)-kept:]))
}

// SkillList returns all that the SDK hosts say of skills before the model calls for one. It ends the description of their skills tool.
func SkillList(names []string) string { return "Available skills: " + strings.Join(names, ", ") + "." }

func cutMarker(lost int) string { return "\n\n...[truncated " + strconv.Itoa(lost) + " chars]...\n\n" }

func keptBeside(lost int) int { return (MaxActivation - len(cutMarker(lost))) / 2 }

// ActivationKept returns how many units the model gets from each end of an activation that is cut.
func ActivationKept(length int) int {
	// The marker states the loss, which depends on the marker's own length.
	return keptBeside(length - 2*keptBeside(length-MaxActivation))
}

// Length is JavaScript's String.length: it counts UTF-16 code units.
func Length(text string) int {
	units := 0
	for {
		plain := ASCIIPrefix(text)
		units += plain
		text = text[plain:]
		if text == "" {
			return units
		}
		rest := ""
		for i, r := range text {
			if r < 0x80 {
				rest = text[i:]
				break
			}
			if units++; r > 0xffff {
				units++
			}
		}
		text = rest
	}
}

// ASCIIPrefix returns how many bytes at the start of text are ASCII. It takes eight at a time.
func ASCIIPrefix(text string) int {
	rest := text
	for len(rest) >= 8 {
		word := uint64(rest[0]) | uint64(rest[1])<<8 | uint64(rest[2])<<16 | uint64(rest[3])<<24 |
			uint64(rest[4])<<32 | uint64(rest[5])<<40 | uint64(rest[6])<<48 | uint64(rest[7])<<56
		if word&0x8080808080808080 != 0 {
			break
		}
		rest = rest[8:]
	}
	for rest != "" && rest[0] < 0x80 {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}

// LeadingSpace returns how many bytes Trim removes from the start of text.
func LeadingSpace(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return Trim(string(r)) == "" }))
}

package host

import (
	"strconv"
	"strings"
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

// ActivationKept returns how many units the model gets from each end of an activation that is cut.
func ActivationKept(length int) int {
	marker := func(lost int) int { return len("\n\n...[truncated  chars]...\n\n") + len(strconv.Itoa(lost)) }
	kept := func(lost int) int { return (MaxActivation - marker(lost)) / 2 }
	// The marker states the loss, which depends on the marker's own length.
	return kept(length - 2*kept(length-MaxActivation))
}

// Length is JavaScript's String.length: it counts UTF-16 code units.
func Length(text string) int {
	units := 0
	for {
		plain := ASCIIPrefix(text)
		units, text = units+plain, text[plain:]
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

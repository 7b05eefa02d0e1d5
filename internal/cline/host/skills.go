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
	before = "<command-name>" + name + "</command-name>\n<command-instructions>\n" + description
	after = "\n</command-instructions>"
	return before, after
}

// CutActivation returns an activation as the model gets it.
func CutActivation(text string) string {
	units := utf16.Encode([]rune(text))
	if len(units) <= MaxActivation {
		return text
	}
	kept := ActivationKept(len(units))
	head := string(utf16.Decode(units[:kept]))
	tail := string(utf16.Decode(units[len(units)-kept:]))
	return head + cutMarker(reportedLoss(len(units))) + tail
}

// SkillList returns all that the SDK hosts say of skills before the model calls for one.
// They put it at the end of the description of their skills tool.
func SkillList(names []string) string { return "Available skills: " + strings.Join(names, ", ") + "." }

func cutMarker(lost int) string { return "\n\n...[truncated " + strconv.Itoa(lost) + " chars]...\n\n" }

// keptPerEnd returns how many units fit on each side of a marker that reports this loss.
func keptPerEnd(lost int) int { return (MaxActivation - len(cutMarker(lost))) / 2 }

// reportedLoss returns the number in the marker of an activation that is cut. The marker takes room
// too, so the loss is the excess over the limit and also what makes way for the marker.
func reportedLoss(length int) int {
	excess := length - MaxActivation
	return length - 2*keptPerEnd(excess)
}

// ActivationKept returns how many units the model gets from each end of an activation that is cut.
func ActivationKept(length int) int { return keptPerEnd(reportedLoss(length)) }

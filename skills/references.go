package skills

import (
	"maps"
	"slices"
	"strings"

	"clinectl/internal/lazy"

	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

// references holds a body's link definitions, such as "[guide]: URL", so that a split can repeat
// each in the file that uses it. The keys are the labels in their normal form.
type references struct {
	lines map[string]string
	uses  map[string]int
}

var bracketed = lazy.Pattern(`(?m)^ {0,3}\[([^\[\]]+)\]:|\[([^\[\]]+)\]`)

func newReferences(body string, definitions []parser.Reference) references {
	r := references{lines: map[string]string{}}
	for _, definition := range definitions {
		label := strings.Join(strings.Fields(string(definition.Label())), " ")
		destination := string(definition.Destination())
		if destination == "" || strings.Contains(destination, " ") {
			destination = "<" + destination + ">"
		}
		r.lines[util.ToLinkReference(definition.Label())] = "[" + label + "]: " + destination
	}
	r.uses, _ = r.count(body)
	return r
}

// count returns how often a text uses each label, and which it defines.
func (r references) count(text string) (uses map[string]int, defines map[string]bool) {
	if len(r.lines) == 0 {
		return nil, nil
	}
	uses = map[string]int{}
	defines = map[string]bool{}
	for _, match := range bracketed().FindAllStringSubmatch(text, -1) {
		switch label := util.ToLinkReference([]byte(match[1] + match[2])); {
		case r.lines[label] == "":
		case match[1] != "":
			defines[label] = true
		default:
			uses[label]++
		}
	}
	return uses, defines
}

// neededInside returns the definitions that a part of the body uses and does not hold.
func (r references) neededInside(part string) (lines []string) {
	uses, defines := r.count(part)
	for _, label := range slices.Sorted(maps.Keys(uses)) {
		if !defines[label] {
			lines = append(lines, r.lines[label])
		}
	}
	return lines
}

// neededOutside returns the definitions that a part of the body holds and the rest uses.
func (r references) neededOutside(part string) (lines []string) {
	uses, defines := r.count(part)
	for _, label := range slices.Sorted(maps.Keys(defines)) {
		if r.uses[label] > uses[label] {
			lines = append(lines, r.lines[label])
		}
	}
	return lines
}

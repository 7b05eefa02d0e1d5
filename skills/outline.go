package skills

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// section is a heading and all that follows, up to the next heading of its rank or higher.
type section struct {
	title               string
	level               int
	start, content, end int // offsets in the file; content follows the heading's lines
	parent              *section
}

// outline is where a skill's body can be cut without cutting a code block, list or table.
type outline struct {
	sections []*section // in the order of the file
	blocks   []int      // where each top-level block starts
	links    references
}

func (s *Skill) outline() outline {
	body := []byte(s.text[s.BodyStart:])
	var found outline
	var open *section
	context := parser.NewContext()
	document := goldmark.DefaultParser().Parse(text.NewReader(body), parser.WithContext(context))
	found.links = newReferences(s.text[s.BodyStart:], context.References())
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Pos() < 0 {
			continue
		}
		start := max(lineStart(s.text, s.BodyStart+node.Pos()), s.BodyStart)
		found.blocks = append(found.blocks, start)
		heading, ok := node.(*ast.Heading)
		if !ok || heading.Lines().Len() == 0 {
			continue
		}
		for ; open != nil && open.level >= heading.Level; open = open.parent {
			open.end = start
		}
		lines := heading.Lines()
		content := nextLine(s.text, s.BodyStart+lines.At(lines.Len()-1).Start)
		if underlined := lines.At(0).Start == node.Pos(); underlined {
			content = nextLine(s.text, content)
		}
		title := strings.Join(strings.Fields(string(lines.Value(body))), " ")
		open = &section{title: title, level: heading.Level, start: start, content: content, end: len(s.text), parent: open}
		found.sections = append(found.sections, open)
	}
	return found
}

func (s *section) overlaps(other *section) bool { return s.start < other.end && other.start < s.end }

// titled returns the sections that have one of these headings, in the order of the file.
func (o outline) titled(headings []string) []*section {
	return slices.DeleteFunc(slices.Clone(o.sections), func(s *section) bool {
		return !slices.ContainsFunc(headings, func(heading string) bool { return sameHeading(heading, s.title) })
	})
}

// sameHeading compares headings as a person types them: without their marks, and in any letter case.
func sameHeading(a, b string) bool {
	plain := func(heading string) string {
		return strings.Trim(strings.NewReplacer("*", "", "`", "").Replace(heading), "#: ")
	}
	return strings.EqualFold(plain(a), plain(b))
}

// Heading is a section that a split can move.
type Heading struct {
	Title  string
	Level  int
	Length int
}

// Headings returns the skill's sections, in order.
func (s *Skill) Headings() (headings []Heading) {
	for _, found := range s.outline().sections {
		headings = append(headings, Heading{found.title, found.level, host.Length(s.text[found.start:found.end])})
	}
	return headings
}

// role is what a section is for, as far as its heading tells.
type role struct {
	rank  int    // asides leave in this order; 0 for the procedure
	words string // a pattern for the heading
	when  string // starts the pointer to it
}

var (
	procedure = role{when: "When you reach this section"}
	asides    = []role{
		{1, `examples?|samples?|demos?|case stud(y|ies)|real-world|sample output`, "When you need an example"},
		{1, `troubleshoot\w*|faq|known (issues|limitations)|common (errors|issues|problems)|when stuck|error (messages|codes)`,
			"If something goes wrong"},
		{1, `see also|related|further reading|resources|links|background|history|changelog|credits|license|why\b.*|advantages|benefits`,
			"If you need this background"},
		{2, `references?|appendix|appendices|glossary|cheat ?sheet|advanced|templates?|schemas?|catalog(ue)?`,
			"When you need these details"},
		{3, `mistakes|pitfalls|gotchas|anti-?patterns?|rationali[sz]ations?|red flags|tips`,
			"Before you depart from the steps, and before you finish"},
	}
	asidePatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
		for _, aside := range asides {
			patterns = append(patterns, regexp.MustCompile(`(?i)\b(`+aside.words+`)\b`))
		}
		return patterns
	})
	stepHeading = lazy.Pattern(`(?i)^\W*((step|phase|stage|part|task)\b|\d+[.):]?\s)|` +
		`\b(workflow|process|procedure|steps|instructions|checklist)$|^\w+ing the\b`)
)

// roleOf takes the title, a step, and whatever it does not know for the procedure.
func (o outline) roleOf(s *section) role {
	isTitle := s == o.sections[0] && (s.level == 1 || s.end == o.sections[len(o.sections)-1].end)
	for i, pattern := range asidePatterns() {
		at := pattern.FindStringIndex(s.title)
		if at == nil || isTitle {
			continue
		}
		isPlainlyAside := at[0] == 0 && i == 0
		if isPlainlyAside || !stepHeading().MatchString(s.title) {
			return asides[i]
		}
	}
	return procedure
}

// CheckChoice refuses a heading that none of the skills has, or that is both to move and to stay.
func CheckChoice(all []*Installed, choice Choice) error {
	var titles []string
	for i := 0; len(choice.Move)+len(choice.Keep) > 0 && i < len(all); i++ {
		for _, heading := range all[i].Headings() {
			titles = append(titles, heading.Title)
		}
	}
	for i, heading := range slices.Concat(choice.Move, choice.Keep) {
		isSame := func(title string) bool { return sameHeading(title, heading) }
		if !slices.ContainsFunc(titles, isSame) {
			return diag.UnknownName("section", heading, titles, "clinectl skill show NAME --as-model")
		}
		if i < len(choice.Move) && slices.ContainsFunc(choice.Keep, isSame) {
			return diag.Usage("%q is given to both --move and --keep", heading)
		}
	}
	return nil
}

package skills

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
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
}

func (s *Skill) outline() outline {
	body := []byte(s.text[s.BodyStart:])
	var found outline
	var open *section
	for node := goldmark.DefaultParser().Parse(text.NewReader(body)).FirstChild(); node != nil; node = node.NextSibling() {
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

// chapters returns the main sections: the outermost ones, or those inside the title. A first heading
// is the title if no other has its rank.
func (o outline) chapters() []*section {
	var title *section
	for {
		var children []*section
		for _, candidate := range o.sections {
			if candidate.parent == title {
				children = append(children, candidate)
			}
		}
		switch {
		case len(children) == 0 && title != nil && title.level > 1:
			return []*section{title}
		case len(children) != 1:
			return children
		}
		title = children[0]
	}
}

package skills

import (
	"slices"
	"strings"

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

// chapters returns the main sections. A first heading that stands alone or has the top rank is the
// title: it stays with its introduction, and the sections inside it count instead.
func (o outline) chapters() []*section {
	chapters := o.children(nil)
	for len(chapters) == 1 || len(chapters) > 1 && chapters[0].level == 1 {
		inner := o.children(chapters[0])
		if len(inner) == 0 && (len(chapters) > 1 || chapters[0].level > 1) {
			break
		}
		chapters = append(inner, chapters[1:]...)
	}
	return chapters
}

func (o outline) children(parent *section) []*section {
	return slices.DeleteFunc(slices.Clone(o.sections), func(s *section) bool { return s.parent != parent })
}

package skills

import (
	"strings"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
)

const (
	fence = "---"
)

// block is where the frontmatter lies, by byte offsets.
type block struct {
	found      bool
	late       bool // white space comes before it, which only legacy allows
	open       int  // the opening fence
	start, end int  // the YAML, without its last line end
	body       int
}

// findBlock follows the hosts' own pattern, /^\s*---\r?\n([\s\S]*?)\r?\n---\r?\n?/, in which only legacy has the \s*.
// Frontmatter libraries are more forgiving, so they cannot give a verdict.
func findBlock(text string) block {
	open := host.LeadingSpace(text)
	rest, fenced := strings.CutPrefix(text[open:], fence)
	rest, ended := strings.CutPrefix(strings.TrimPrefix(rest, "\r"), "\n")
	if !fenced || !ended {
		return block{}
	}
	yaml, body, closed := strings.Cut(rest, "\n"+fence)
	if !closed {
		return block{}
	}
	start := len(text) - len(rest)
	return block{
		found: true, late: open > bomLength(text), open: open,
		start: start, end: start + len(strings.TrimSuffix(yaml, "\r")),
		body: len(text) - len(strings.TrimPrefix(strings.TrimPrefix(body, "\r"), "\n")),
	}
}

func (b block) seenBy(h host.Host) bool { return b.found && (!b.late || h == host.Legacy) }

func bomLength(text string) int { return len(text) - len(bom.Trim(text)) }

// lineStart returns the offset at which the line that holds offset begins.
func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// lineEnd returns the offset of the line end, LF or CRLF, at or after offset.
func lineEnd(text string, offset int) int {
	line, _, _ := strings.Cut(text[offset:], "\n")
	return offset + len(strings.TrimSuffix(line, "\r"))
}

// nextLine returns the offset of the line after the one that holds offset, or the end of text.
func nextLine(text string, offset int) int {
	_, rest, _ := strings.Cut(text[offset:], "\n")
	return len(text) - len(rest)
}

// newline returns the line end that text uses.
func newline(text string) string {
	if strings.HasSuffix(text[:nextLine(text, 0)], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func skipBlanks(text string, offset int) int {
	return len(text) - len(strings.TrimLeft(text[offset:], " \t"))
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

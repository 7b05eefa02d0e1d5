package skills

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

func (l *linter) checkBody() {
	if l.body() == "" {
		l.drop(ruleBodyEmpty, host.SDK, max(l.BodyStart-1, 0), "the file has no instructions",
			"write what the model should do below the frontmatter")
	}
	if l.Truncated() {
		l.checkCut()
	}
	l.checkLinks()
	l.checkAddresses()
	l.checkOtherAgents()
}

// IndexHint starts the hint for a skill that is cut. Whoever knows that an index exists leaves it out.
const IndexHint = "let the model read it whole with clinectl skill index, or "

func (l *linter) checkCut() {
	start, end := l.lostBytes()
	first, _ := l.position(start)
	last, _ := l.position(max(start, end-1))
	lost := fmt.Sprintf("lines %d to %d", first, last)
	if first == last {
		lost = fmt.Sprintf("part of line %d", first)
	}
	hint := IndexHint + "shorten it with: clinectl skill split " + diag.Shell(l.handle())
	if line := l.firstLongLine(); line > 0 {
		hint = fmt.Sprintf("break line %d, since Cline reads only %d characters of a line; then %s", line, host.MaxReadLine, hint)
	}
	l.report(ruleTruncated, host.SDK, start,
		fmt.Sprintf("the skill comes to %d characters, %d over the limit of %d, so %s out its middle: the model never sees %s",
			l.Length, l.Length-host.MaxActivation, host.MaxActivation, l.subject(host.SDK, "cut"), lost),
		hint)
}

// firstLongLine returns the number of the first line that read_files would cut, or 0.
func (s *Skill) firstLongLine() int {
	number := 0
	for line := range strings.Lines(s.text) {
		number++
		// Counting bytes first spares nearly every line the slower count.
		if len(line) > host.MaxReadLine && host.Length(strings.TrimRight(line, "\r\n")) > host.MaxReadLine {
			return number
		}
	}
	return 0
}

// handle is what names the skill on a command line: its folder's name where hosts look, and its path elsewhere.
func (l *linter) handle() string {
	folder := filepath.Dir(cmp.Or(l.Shown, l.path))
	if above := filepath.Dir(filepath.Dir(filepath.Dir(folder))); IsScanned(filepath.Dir(folder)) &&
		(above == "." || filepath.IsAbs(above)) {
		return l.Folder
	}
	return folder
}

// lostBytes returns the part of the file that the cut removes.
func (s *Skill) lostBytes() (start, end int) {
	before, after := host.Activation(s.Name, s.Description)
	kept := host.ActivationKept(s.Length)
	body := s.body()
	bodyStart := s.BodyStart + host.LeadingSpace(s.text[s.BodyStart:])
	head := kept - host.Length(before)
	start = bodyStart + bytesOf(body, head)
	if description, ok := s.Field("description"); head < 0 && ok {
		start = description.ValueStart
	}
	bodyLength := s.Length - host.Length(before) - len(after)
	return start, bodyStart + bytesOf(body, bodyLength-(kept-len(after)))
}

// bytesOf returns how many bytes the first so many UTF-16 units of text take.
func bytesOf(text string, units int) int {
	at := 0
	for units > 0 && at < len(text) {
		plain := host.ASCIIPrefix(text[at:min(at+units, len(text))])
		at += plain
		units -= plain
		if plain == 0 {
			r, size := utf8.DecodeRuneInString(text[at:])
			at += size
			units -= utf16.RuneLen(r)
		}
	}
	return at
}

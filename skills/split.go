package skills

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
)

const (
	docsFolder = "docs"
	// argumentRoom is left free where possible: the arguments that the model passes count against the limit too.
	argumentRoom = 200
	// leastSaving keeps a section in place that is hardly longer than a pointer to it.
	leastSaving = 40
)

// Part is text that a split moves out of SKILL.md.
type Part struct {
	Title string `json:"title"` // the section's heading; empty for the end of the skill, moved as one
	Path  string `json:"path"`  // the new file, from the skill's folder

	data       []byte
	start, end int    // what leaves SKILL.md
	pointer    string // what takes its place
	saving     int
}

// Split is an over-long skill made to fit.
type Split struct {
	Parts  []Part
	Length int // the skill's length afterwards

	data []byte
}

// Split plans to make the skill fit, by moving sections to files in docs/. A skill that fits gets no changes.
func (i *Installed) Split() (Split, []store.Change, error) {
	switch {
	case i.Err != nil:
		return Split{}, nil, store.ReadError(i.Path, i.Err)
	case i.Length <= host.MaxActivation:
		return Split{Parts: []Part{}, Length: i.Length}, nil, nil
	case i.Loose():
		return Split{}, nil, diag.Refuse("%s has no folder of its own to hold %s/", i.Path, docsFolder).
			WithHint("give it one first: clinectl skill rename %s NEW-NAME", diag.Shell(i.Name))
	}
	if docs := filepath.Join(i.Root(), docsFolder); isLink(docs) {
		return Split{}, nil, diag.Refuse("%s is a link, so the sections would be written somewhere else; nothing was changed", docs).
			WithHint("replace the link with a folder")
	}
	split, ok := i.split(Address(i.Root(), i.Dir.Scope), func(name string) bool {
		_, err := os.Lstat(filepath.Join(i.Root(), name))
		return err == nil
	})
	if !ok {
		return Split{}, nil, diag.Refuse("%s cannot be made to fit: its description alone is too long", i.Path).
			WithHint("shorten it with: clinectl skill set %s --description TEXT", diag.Shell(i.Name))
	}
	// SKILL.md comes last, so that an interruption loses nothing.
	var changes []store.Change
	for _, part := range split.Parts {
		changes = append(changes, ReplaceExactly(filepath.Join(i.Root(), part.Path), nil, part.data))
	}
	return split, append(changes, ReplaceExactly(i.Path, []byte(i.text), split.data)), nil
}

// splitter plans the parts of one skill.
type splitter struct {
	*Skill
	address string
	exists  func(path string) bool
	taken   map[string]int // how far each file name has been counted up
	links   references
}

func (s *Skill) split(address string, exists func(path string) bool) (Split, bool) {
	outline := s.outline()
	for _, plan := range []func(splitter, int) []Part{outline.moveSections, outline.moveEnd} {
		for _, room := range []int{argumentRoom, 0} {
			parts := plan(splitter{s, address, exists, map[string]int{}, outline.links}, s.Length+room-host.MaxActivation)
			if split := s.without(parts); split.Length <= host.MaxActivation {
				return split, true
			}
		}
	}
	return Split{}, false
}

func (s *Skill) without(parts []Part) Split {
	slices.SortFunc(parts, func(a, b Part) int { return a.start - b.start })
	var data []byte
	kept := 0
	for _, part := range parts {
		data, kept = append(data, s.text[kept:part.start]+part.pointer...), part.end
	}
	data = append(data, s.text[kept:]...)
	return Split{Parts: parts, Length: Parse(s.Folder, data).Length, data: data}
}

// moveSections saves excess units with few files and little text: the longest chapters go, until
// one section is enough, and then the shortest such section.
func (o outline) moveSections(s splitter, excess int) []Part {
	remaining, saving := o.chapters(), map[*section]int{}
	for _, candidate := range o.sections {
		longestName := fileStem(candidate.title) + "-99"
		saving[candidate] = s.sectionPart(candidate, docPath(longestName)).saving
	}
	slices.SortStableFunc(remaining, func(a, b *section) int { return saving[b] - saving[a] })
	var parts []Part
	for ; excess > 0; remaining = remaining[1:] {
		// Each chapter keeps a heading and a pointer, so only so many can ever fit.
		if len(remaining) == 0 || saving[remaining[0]] < leastSaving || len(parts) > host.MaxActivation/leastSaving {
			return nil
		}
		chosen := remaining[0]
		if saving[chosen] >= excess {
			chosen = o.shortestSaving(excess, saving, remaining)
		}
		parts, excess = append(parts, s.sectionPart(chosen, s.newPath(fileStem(chosen.title)))), excess-saving[chosen]
	}
	return parts
}

// shortestSaving returns the shortest section, inside the chapters, that saves enough. The first chapter does.
func (o outline) shortestSaving(enough int, saving map[*section]int, chapters []*section) *section {
	shortest, isChapter := chapters[0], map[*section]bool{}
	for _, chapter := range chapters {
		isChapter[chapter] = true
	}
	for _, candidate := range o.sections {
		chapter := candidate
		for chapter != nil && !isChapter[chapter] {
			chapter = chapter.parent
		}
		if chapter != nil && max(enough, leastSaving) <= saving[candidate] && saving[candidate] <= saving[shortest] {
			shortest = candidate
		}
	}
	return shortest
}

// moveEnd is for a skill whose sections cannot do it. It keeps as much of the start as fits, up to
// a heading if one is near, and moves all the rest to one file.
func (o outline) moveEnd(s splitter, excess int) []Part {
	path := s.newPath("continued")
	pointer := s.lines("", "These instructions continue in "+s.reference(path)+". Read that file now.")
	room := host.Length(s.text[s.BodyStart:]) - excess - host.Length(pointer) - host.Length(s.text[len(strings.TrimRight(s.text, " \t\r\n")):])
	cut := o.cutWithin(s.Skill, room)
	cut = o.cutWithin(s.Skill, room-host.Length(s.definitions(s.links.neededOutside(s.text[cut:]))))
	pointer += s.definitions(s.links.neededOutside(s.text[cut:]))
	if cut > 0 && strings.HasSuffix(strings.TrimRight(s.text[:cut-1], " \t\r"), "\n") {
		pointer = strings.TrimLeft(pointer, "\r\n") // a blank line is there already
	}
	return []Part{{Path: path, data: s.document(cut, len(s.text)), start: cut, end: len(s.text), pointer: pointer}}
}

// cutWithin returns where to end the body so that it takes no more than room.
func (o outline) cutWithin(s *Skill, room int) int {
	cut := s.BodyStart
	for _, block := range o.blocks {
		if room -= host.Length(s.text[cut:block]); room < 0 {
			break
		}
		cut = block
	}
	for _, candidate := range slices.Backward(o.sections) {
		if candidate.start <= cut && candidate.start-s.BodyStart > (cut-s.BodyStart)/2 {
			return candidate.start
		}
	}
	return cut
}

// definitions returns link definitions as a paragraph to follow another, if there are any.
func (s splitter) definitions(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return newline(s.text) + s.lines(lines...)
}

// sectionPart leaves the heading in place, so that the outline and links to it survive, and repeats it in the new file.
func (s splitter) sectionPart(moved *section, path string) Part {
	pointer := s.lines("", "For this section, read "+s.reference(path)+".") + s.definitions(s.links.neededOutside(s.text[moved.content:moved.end]))
	if moved.end < len(s.text) {
		pointer += newline(s.text)
	}
	return Part{
		Title: moved.title, Path: path, data: s.document(moved.start, moved.end), start: moved.content, end: moved.end,
		pointer: pointer, saving: host.Length(s.text[moved.content:moved.end]) - host.Length(pointer),
	}
}

func (s splitter) reference(path string) string {
	if filepath.IsAbs(s.address) {
		return "`" + s.address + "/" + path + "`"
	}
	return "`" + s.address + "/" + path + "` (from the project root)"
}

// document is a moved text, byte for byte. Its links are not rewritten, so a first line says where they start.
func (s splitter) document(start, end int) []byte {
	note := fmt.Sprintf("<!-- Part of the skill in %s. Paths relative to the skill start at that folder. -->", s.address)
	return []byte(s.lines(note) + s.definitions(s.links.neededInside(s.text[start:end])) + newline(s.text) + s.text[start:end])
}

func (s splitter) lines(lines ...string) string {
	end := newline(s.text)
	return strings.Join(lines, end) + end
}

// newPath returns a path in docs/ that neither a file nor another part has.
func (s splitter) newPath(stem string) string {
	for {
		s.taken[stem]++
		name := stem
		if count := s.taken[stem]; count > 1 {
			name = fmt.Sprintf("%s-%d", stem, count)
		}
		if path := docPath(name); s.taken[path] == 0 && !s.exists(path) {
			s.taken[path]++
			return path
		}
	}
}

func docPath(name string) string { return docsFolder + "/" + name + ".md" }

// fileStem names a section's file: short, since each pointer takes room, and usable on every system.
func fileStem(title string) string {
	const limit = 32
	stem := cmp.Or(Slug(title), "section")
	if len(stem) > limit {
		stem = stem[:cmp.Or(max(strings.LastIndexByte(stem[:limit+1], '-'), 0), limit)]
	}
	device := strings.TrimRight(stem, "0123456789")
	if slices.Contains([]string{"skill", "con", "prn", "aux", "nul", "com", "lpt"}, device) {
		stem += "-section" // it would pass for a misnamed SKILL.md, or for a device on Windows
	}
	return stem
}

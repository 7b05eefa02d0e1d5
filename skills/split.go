package skills

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
)

const (
	docsFolder = "docs"
	// argumentRoom is left free where possible: the arguments that the model passes count against the limit too.
	argumentRoom = 200
	// leastSaving keeps a section in place that is hardly longer than a pointer to it.
	leastSaving = 150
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

// Choice overrides what a split would choose. It holds headings, in any letter case.
type Choice struct{ Move, Keep []string }

// Split plans to make the skill fit, by moving sections to files in docs/. A skill that fits gets no
// changes, unless the choice moves a section. A heading that the skill lacks changes nothing.
func (i *Installed) Split(choice Choice) (Split, []store.Change, error) {
	switch {
	case i.Err != nil:
		return Split{}, nil, store.ReadError(i.Path, i.Err)
	case i.Length <= host.MaxActivation && len(choice.Move) == 0:
		return Split{Parts: []Part{}, Length: i.Length}, nil, nil
	case i.Loose():
		return Split{}, nil, diag.Refuse("%s has no folder of its own to hold %s/", i.Path, docsFolder).
			WithHint("give it one first: clinectl skill rename %s NEW-NAME", diag.Shell(i.Name))
	}
	if docs := filepath.Join(i.Root(), docsFolder); isLink(docs) {
		return Split{}, nil, diag.Refuse("%s is a link, so the sections would be written somewhere else; nothing was changed", docs).
			WithHint("replace the link with a folder")
	}
	address := ""
	if i.Dir.Scope == platform.ScopeGlobal || IsScanned(i.Dir.Path) {
		address = Address(i.Root(), i.Dir.Scope)
	}
	split, ok := i.split(address, choice, func(name string) bool {
		_, err := os.Lstat(filepath.Join(i.Root(), name))
		return err == nil
	})
	if !ok && len(choice.Keep) > 0 {
		return Split{}, nil, diag.Refuse("%s cannot be made to fit with the sections that are to stay; nothing was changed", i.Path).
			WithHint("keep fewer, or let the model read it whole: clinectl skill index")
	}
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
	address string // of the skill's folder; empty where no host looks, so that it is not known yet
	exists  func(path string) bool
	taken   map[string]int // how far each file name has been counted up
	outline
	kept []*section
}

// split moves the asides first. If that is not enough, the skill keeps its beginning and continues in a file.
func (s *Skill) split(address string, choice Choice, exists func(path string) bool) (Split, bool) {
	newSplitter := func(s *Skill, taken map[string]int) splitter {
		outline := s.outline()
		return splitter{s, address, exists, taken, outline, outline.titled(choice.Keep)}
	}
	first := newSplitter(s, map[string]int{})
	split := s.without(first.moveAsides(first.titled(choice.Move), s.Length+argumentRoom-host.MaxActivation))
	if split.Length <= host.MaxActivation {
		return split, true
	}
	shorter := Parse(s.Folder, split.data)
	for _, room := range []int{argumentRoom, 0} {
		if rest := newSplitter(shorter, first.taken).moveEnd(host.MaxActivation - room); rest.Length <= host.MaxActivation {
			rest.Parts = slices.Concat(split.Parts, rest.Parts)
			return rest, true
		}
	}
	return Split{}, false
}

func (s *Skill) without(parts []Part) Split {
	slices.SortFunc(parts, func(a, b Part) int { return a.start - b.start })
	var data []byte
	kept := 0
	for _, part := range parts {
		data = append(data, s.text[kept:part.start]+part.pointer...)
		kept = part.end
	}
	data = append(data, s.text[kept:]...)
	return Split{Parts: diag.List(parts), Length: Parse(s.Folder, data).Length, data: data}
}

// moveAsides moves the chosen sections, and then asides until excess is saved: the least needed kind first, and of a kind the longest.
func (s splitter) moveAsides(chosen []*section, excess int) (parts []Part) {
	const mostFiles = 40
	asides := slices.DeleteFunc(slices.Clone(s.sections), func(candidate *section) bool { return s.roleOf(candidate).rank == 0 })
	slices.SortStableFunc(asides, func(a, b *section) int {
		return cmp.Or(s.roleOf(a).rank-s.roleOf(b).rank, (b.end-b.start)-(a.end-a.start))
	})
	untouchable := slices.Clone(s.kept)
	for i, candidate := range slices.Concat(chosen, asides) {
		isChosen := i < len(chosen)
		if !isChosen && (excess <= 0 || len(parts) >= mostFiles) {
			break
		}
		if slices.ContainsFunc(untouchable, candidate.overlaps) ||
			!isChosen && s.sectionPart(candidate, docPath(fileStem(candidate.title))).saving < leastSaving {
			continue
		}
		part := s.sectionPart(candidate, s.newPath(fileStem(candidate.title)))
		parts = append(parts, part)
		untouchable = append(untouchable, candidate)
		excess -= part.saving
	}
	return parts
}

// moveEnd keeps as much of the start as fits in limit, up to the highest heading that is near, and moves the rest in order.
func (s splitter) moveEnd(limit int) Split {
	cuts := slices.DeleteFunc(slices.Clone(s.blocks), func(at int) bool {
		holdsIt := func(kept *section) bool { return kept.start < at && at < kept.end }
		return at <= s.BodyStart || slices.ContainsFunc(s.kept, holdsIt)
	})
	cuts = slices.Insert(cuts, 0, s.BodyStart)
	from := func(cut int) Split {
		trial := s
		trial.taken = maps.Clone(s.taken)
		return s.without(trial.continuation(cut))
	}
	fitting := sort.Search(len(cuts), func(i int) bool { return from(cuts[i]).Length > limit })
	latest := cuts[max(fitting-1, 0)]
	cut := latest
	level := math.MaxInt
	for _, candidate := range s.sections {
		isNear := candidate.start <= latest && (candidate.start-s.BodyStart)*3 > (latest-s.BodyStart)*2
		if isNear && candidate.level <= level && slices.Contains(cuts, candidate.start) {
			cut = candidate.start
			level = candidate.level
		}
	}
	return from(cut)
}

// continuation moves all from cut on, in one file for each stretch between the sections that stay.
func (s splitter) continuation(cut int) (parts []Part) {
	for _, next := range append(slices.Clone(s.kept), &section{start: len(s.text), end: len(s.text)}) {
		if next.start > cut && strings.TrimSpace(s.text[cut:next.start]) != "" {
			path := s.newPath("continued")
			data := s.document(cut, next.start)
			sentence := "These instructions continue in " + s.reference(path) + ". Read that file now, before you begin."
			pointer := s.lines("", sentence+howToRead(data)) + s.definitions(s.links.neededOutside(s.text[cut:next.start]))
			if cut > 0 && strings.HasSuffix(strings.TrimRight(s.text[:cut-1], " \t\r"), "\n") {
				pointer = strings.TrimLeft(pointer, "\r\n") // a blank line is there already
			}
			if next.start < len(s.text) {
				pointer += newline(s.text)
			}
			parts = append(parts, Part{Path: path, data: data, start: cut, end: next.start, pointer: pointer})
		}
		cut = max(cut, next.end)
	}
	return parts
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
	data := s.document(moved.start, moved.end)
	sentence := s.roleOf(moved).when + ", read " + s.reference(path) + "."
	pointer := s.lines("", sentence+howToRead(data)) + s.definitions(s.links.neededOutside(s.text[moved.content:moved.end]))
	if moved.end < len(s.text) {
		pointer += newline(s.text)
	}
	return Part{
		Title: moved.title, Path: path, data: data, start: moved.content, end: moved.end,
		pointer: pointer, saving: host.Length(s.text[moved.content:moved.end]) - host.Length(pointer),
	}
}

// howToRead returns a further sentence for a file that the extension would cut if it were read at once.
func howToRead(document []byte) string {
	ranges := host.PlanReading(string(document)).Ranges()
	if ranges == "" {
		return ""
	}
	return " Read it in ranges, or it is cut: " + ranges + "."
}

func (s splitter) reference(path string) string {
	if s.address == "" {
		return "`" + path + "` in this skill's folder"
	}
	if filepath.IsAbs(s.address) {
		return "`" + s.address + "/" + path + "`"
	}
	return "`" + s.address + "/" + path + "` (from the project root)"
}

// document is a moved text, byte for byte. Its links are not rewritten, so a first line says where they start.
func (s splitter) document(start, end int) []byte {
	note := fmt.Sprintf("<!-- Part of the skill in %s. Paths relative to the skill start at that folder. -->",
		cmp.Or(s.address, "the folder above"))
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

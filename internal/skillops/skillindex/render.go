package skillindex

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
	"clinectl/internal/redact"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/skills"
)

// The text of an index. Teams commit it, and any change of these words makes their copy stale.
const (
	describedHeading = "Skills, each with its folder, its name and when to use it. " +
		"The files that a skill names are in its folder."
	rootNote    = " Paths start at the project's root."
	readHeading = "The skills tool or one plain read would not give you all of these files. " +
		"To use one, read it with read_files, in all the ranges (start_line, end_line) that are given. " +
		"Read any other file that comes back truncated in shorter ranges."
	itemStart = "- `"
)

// items are the lines of an index's two lists.
type items struct {
	described []string // one for each skill
	toRead    []string // one for each file that the model has to read in a certain way
}

// Render returns the index for the skills on disk. It keeps the line ends of the old one, and
// returns old itself if that says the same.
func (x Index) Render(disk skills.Disk, old []byte) []byte {
	lists := x.awaited(disk, old)
	for _, skill := range x.listed(disk) {
		lists.described = append(lists.described, x.describe(skill))
		lists.toRead = append(lists.toRead, x.filesToRead(disk, skill)...)
	}
	text := x.layOut(lists)
	if slices.Equal(strings.Fields(text), strings.Fields(string(bom.Trim(old)))) {
		return old
	}
	if bytes.Contains(old, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text)
}

func (x Index) layOut(lists items) string {
	heading := describedHeading
	if x.Root != "" {
		heading += rootNote
	}
	slices.Sort(lists.described)
	slices.Sort(lists.toRead)
	paragraphs := []string{mark + " Do not edit. -->", heading, strings.Join(lists.described, "\n")}
	if len(lists.toRead) > 0 {
		paragraphs = append(paragraphs, readHeading, strings.Join(lists.toRead, "\n"))
	}
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n")) + "\n"
}

func (x Index) describe(skill *skills.Installed) string {
	line := itemStart + x.Address(filepath.Dir(skill.Path)) + "` " + oneLine(skill.Name)
	if description := oneLine(skill.Description); description != "" {
		line += ": " + description
	}
	if skill.Mentions(skills.FolderVariable) {
		line += " (In this skill, " + skills.FolderVariable + " stands for its folder.)"
	}
	return line
}

// filesToRead returns a line for a SKILL.md that the skills tool cuts, or in an editor does not
// find, and one for each long document that it names.
func (x Index) filesToRead(disk skills.Disk, skill *skills.Installed) []string {
	var lines []string
	if skill.MayBeCut() || !skill.Readers().Has(host.Extension) {
		lines = append(lines, x.readLine(skill.Path, skill.Reading()))
	}
	for _, path := range namedDocuments(disk, skill) {
		data, _ := disk.ReadFile(path) // a file that cannot be read needs no ranges
		reading := host.PlanReading(string(data))
		if reading.Step > 0 && isPrintable(x.Address(path)) {
			lines = append(lines, x.readLine(path, reading))
		}
	}
	return lines
}

func (x Index) readLine(path string, reading host.Reading) string {
	line := itemStart + x.Address(path) + "`"
	if ranges := reading.Ranges(); ranges != "" {
		line += " " + ranges
	}
	return line
}

// namedDocuments returns the Markdown and text files near the top of a skill's folder that it names.
// The others are left out, since the model has no cause to open them and they may be a build's output.
func namedDocuments(disk skills.Disk, skill *skills.Installed) []string {
	const depth = 3
	if skill.Loose() {
		return nil
	}
	var documents []string
	folders := []string{skill.Root()}
	for range depth {
		var below []string
		for _, folder := range folders {
			names, _ := disk.Names(folder) // a file has no names in it
			for _, name := range names {
				isDocument := slices.Contains([]string{".md", ".txt"}, strings.ToLower(filepath.Ext(name)))
				switch {
				case name == host.SkillFileName || !skill.Mentions(name):
				case isDocument:
					documents = append(documents, filepath.Join(folder, name))
				default:
					below = append(below, filepath.Join(folder, name))
				}
			}
		}
		folders = below
	}
	return documents
}

// awaited returns the old lines of the skills that are pinned and not installed, as in a fresh clone.
func (x Index) awaited(disk skills.Disk, old []byte) items {
	var kept items
	if x.Root == "" {
		return kept
	}
	lock, _ := disk.ReadFile(x.lockPath())
	pins := gjson.GetBytes(bom.Trim(lock), "skills").Map()
	for line := range strings.Lines(string(old)) {
		rest, isItem := strings.CutPrefix(line, itemStart+skillsrc.ProjectDir+"/")
		address, _, _ := strings.Cut(rest, "`")
		name, _, isFile := strings.Cut(address, "/")
		if !isItem || !pins[name].Exists() {
			continue
		}
		if _, err := disk.ReadFile(filepath.Join(x.Root, skillsrc.ProjectDir, name, host.SkillFileName)); err == nil {
			continue
		}
		if isFile {
			kept.toRead = append(kept.toRead, strings.TrimSpace(line))
		} else {
			kept.described = append(kept.described, strings.TrimSpace(line))
		}
	}
	return kept
}

// oneLine keeps a skill's text from starting a line, a heading or a rule of its own.
func oneLine(text string) string {
	const longest = 1024 // the specification's limit for a description
	isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	words := strings.FieldsFunc(redact.MaskTokens(text), isGap)
	return fmt.Sprintf("%.*s", longest, strings.Join(words, " "))
}

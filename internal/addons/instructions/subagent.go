package instructions

import (
	"bytes"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/lazy"
	"clinectl/skills"
)

func judgeSubagent(file *addons.File) Item {
	item := Item{Path: file.Path}
	readers := file.Place.Hosts
	if !checkSubagentPlace(file) || !file.CheckIsText(readers) {
		return item
	}
	t := text{File: file, doc: skills.ParseDocument(withPlainFence(file.Data)), parsing: readers}
	if !t.doc.HasFrontmatter() || !t.doc.EndsAtFence(" \t") {
		t.drop(0, ruleSubagent, `the file does not start with fields between two lines of "---"`,
			`write "---", "name: …", "description: …" and "---", and the subagent's prompt below`)
		return item
	}
	parses, unchecked := t.checkSyntax()
	if !parses || !unchecked && !t.checkSubagentFields() || !t.checkBody() {
		return item
	}
	item.Name = host.Trim(t.doc.Value("name").Text)
	item.Description = host.Trim(t.doc.Value("description").Text)
	item.Accepted = readers
	item.unchecked = unchecked
	return item
}

func checkSubagentPlace(file *addons.File) bool {
	readers := file.Place.Hosts
	name := path.Base(file.Place.Inner)
	switch {
	case name != file.Place.Inner:
		file.Report(ruleSubfolder, readers, "the file lies in a subfolder, so it is not read by the CLI",
			"if it is meant as a subagent, move it up into "+folderName(file.Place))
	case !isYAML(name):
		file.Report(ruleExtension, readers,
			"the name does not end in .yaml or .yml, so the file is not read by the CLI",
			"if it is meant as a subagent, rename it to "+stem(name)+".yaml")
	case file.IsLink:
		file.Report(ruleLink, readers, "the file is a symbolic link, so it is skipped by the CLI",
			"keep the file itself here, and put the link in the other place")
	default:
		return true
	}
	return false
}

var spacedFence = lazy.Pattern(`^\x{feff}?---([ \t]+)\r?\n`)

// withPlainFence turns white space after the first fence, which only a subagent may have, into
// empty lines. Every offset stays the same.
func withPlainFence(data []byte) []byte {
	match := spacedFence().FindSubmatchIndex(data)
	if match == nil {
		return data
	}
	lines := bytes.Repeat([]byte("\n"), match[3]-match[2])
	return slices.Concat(data[:match[2]], lines, data[match[3]:])
}

func (t text) checkSubagentFields() bool {
	before := len(t.Findings)
	for _, key := range []string{"name", "description"} {
		if t.doc.Value(key).Key == "" {
			t.drop(0, ruleSubagent, "the frontmatter has no "+key, "add the line: "+key+": …")
		}
	}
	for _, value := range t.doc.Values() {
		wanted, fits := subagentField(value)
		if fits {
			continue
		}
		cause := fmt.Sprintf("%q is not %s", value.Key, wanted)
		if wanted == someText && value.Type != skills.TypeText && value.Type != skills.TypeNothing {
			t.drop(value.Start, ruleSubagent, cause, "write it in quotes", t.doc.QuoteEdits(value)...)
		} else {
			t.drop(value.Start, ruleSubagent, cause, "give it such a value")
		}
	}
	return len(t.Findings) == before
}

const someText = "a word or more of text"

// subagentField says what the CLI wants of a field, and whether the value is that.
func subagentField(value skills.Value) (wanted string, fits bool) {
	switch value.Key {
	case "name", "description", "providerId", "modelId":
		return someText, value.Type == skills.TypeText && host.Trim(value.Text) != ""
	case "tools", "skills":
		isOther := func(t skills.Type) bool { return t != skills.TypeText }
		isNames := value.Type == skills.TypeList && !slices.ContainsFunc(value.ItemTypes, isOther)
		return "a list of names", isNames || value.Type == skills.TypeText
	case "maxIterations":
		return "a whole number above zero", value.Type == skills.TypeNumber && isCount(value.Text)
	}
	return "", true
}

func isCount(written string) bool {
	if strings.HasPrefix(written, "0x") || strings.HasPrefix(written, "0o") {
		return strings.Trim(written[2:], "0") != ""
	}
	number, err := strconv.ParseFloat(written, 64)
	return err == nil && number > 0 && number == math.Trunc(number) && number < 1<<53
}

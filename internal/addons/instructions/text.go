package instructions

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
	"clinectl/skills"
)

// text is a rule or a workflow that is being judged.
type text struct {
	*addons.File
	doc     skills.Document
	parsing host.Set // the hosts that open the file, and drop it for a fault in its frontmatter
}

func judgeText(file *addons.File) Item {
	readers := checkPlace(file)
	item := Item{Path: file.Path, Accepted: readers}
	if len(readers) == 0 {
		return item
	}
	file.CheckIsText(readers)
	t := text{File: file, doc: skills.ParseDocument(file.Data)}
	t.parsing = readers.Intersect(host.UsesSharedRuleLoader)
	item.Text = t.doc.Body()
	item.Name = defaultName(file)
	if name := t.doc.Value("name"); name.Type == skills.TypeText {
		item.Name = cmp.Or(host.Trim(name.Text), item.Name)
	}

	parses, unchecked := t.checkSyntax()
	item.unchecked = unchecked
	hasSoundFields := t.checkFieldTypes()
	if !t.checkBody() || !parses || !hasSoundFields || item.Name == "" {
		item.Accepted = readers.Without(t.parsing)
		if file.Place.Kind == diag.KindRule && host.Trim(string(file.Data)) == "" {
			item.Accepted = nil
		}
		return item
	}
	t.checkHiddenFrontmatter()
	item.Disabled = t.checkDisabled(readers)
	switch {
	case item.Disabled:
	case file.Place.Kind == diag.KindRule:
		item.HasPaths = t.checkPaths()
	default:
		t.checkCommand(item.Name)
	}
	return item
}

// defaultName is the name of a file that has none in its frontmatter.
func defaultName(file *addons.File) string {
	name := filepath.Base(file.Path)
	switch {
	case file.Place.Inner != "" || name != agentsFile:
		return host.Trim(stem(name))
	case file.Place.Root == "":
		return "Global " + agentsFile
	}
	return "Workspace " + agentsFile
}

// drop reports a cause for which the hosts that parse the file drop it.
func (t text) drop(offset int, rule diag.Rule, cause, hint string, fix ...diag.Edit) {
	message := fmt.Sprintf("%s, so the %s is dropped by %s", cause, t.Place.Kind, addons.Who(t.parsing))
	t.ReportAt(offset, rule, t.parsing, message, hint, fix...)
}

func (t text) checkSyntax() (parses, unchecked bool) {
	parses = true
	for _, problem := range t.doc.SyntaxErrors() {
		if problem.OverLimit {
			t.ReportAt(problem.Offset, ruleYAML, t.parsing, problem.Cause+", so it was not checked",
				"shorten the frontmatter")
			unchecked = true
			continue
		}
		t.drop(problem.Offset, ruleYAML, problem.Cause, problem.Hint, problem.Fix...)
		parses = false
	}
	return parses, unchecked
}

// switchValue returns the field that turns the file off. "enabled" counts only without "disabled".
func (t text) switchValue() skills.Value {
	if disabled := t.doc.Value("disabled"); disabled.Type != skills.TypeNothing {
		return disabled
	}
	return t.doc.Value("enabled")
}

func (t text) checkFieldTypes() (sound bool) {
	sound = true
	name := t.doc.Value("name")
	if name.Type != skills.TypeText && name.Type != skills.TypeNothing {
		t.drop(name.Start, ruleFieldType, "YAML reads the name as "+string(name.Type),
			"write it as text, in quotes", t.doc.QuoteEdits(name)...)
		sound = false
	}
	flag := t.switchValue()
	if flag.Type != skills.TypeBoolean && flag.Type != skills.TypeNothing {
		cause := fmt.Sprintf("YAML reads %q as %s where a boolean belongs", flag.Key, flag.Type)
		t.drop(flag.Start, ruleFieldType, cause, "write true or false, without quotes", booleanEdits(flag)...)
		sound = false
	}
	return sound
}

func booleanEdits(flag skills.Value) []diag.Edit {
	switch strings.ToLower(flag.Text) {
	case "true", "yes", "on", "1":
		return []diag.Edit{{Start: flag.Start, End: flag.End, New: "true"}}
	case "false", "no", "off", "0":
		return []diag.Edit{{Start: flag.Start, End: flag.End, New: "false"}}
	}
	return nil
}

func (t text) checkBody() bool {
	switch {
	case t.doc.Body() != "":
		return true
	case t.doc.HasFrontmatter():
		t.drop(0, ruleEmpty, "no text follows the frontmatter", `write the text below the second "---"`)
	default:
		t.drop(0, addons.AsNote(ruleEmpty), "the file is empty", "write its text, or delete it")
	}
	return false
}

var spaceAfterFence = lazy.Pattern(`^\x{FEFF}?---([ \t]+)\r?\n`)

// checkHiddenFrontmatter reports frontmatter that would change something, if the hosts saw it.
func (t text) checkHiddenFrontmatter() {
	uncovered, edit, isHidden := t.doc.HiddenFrontmatter()
	where := "before the frontmatter"
	hint := `make "---" the first line`
	if match := spaceAfterFence().FindSubmatchIndex(t.Data); match != nil {
		edit = diag.Edit{Start: match[2], End: match[3]}
		uncovered = skills.ParseDocument(t.without(edit))
		isHidden = true
		where = `after the first "---"`
		hint = "delete it"
	}
	if !isHidden || (text{doc: uncovered}).switchValue().Key == "" && uncovered.Value("name").Key == "" {
		return
	}
	// The repair must not cost the file a host, so it is tried first.
	trial := addons.File{Place: t.Place, Path: t.Path, Data: t.without(edit)}
	var fix []diag.Edit
	if judgeText(&trial).Accepted.Overlaps(t.parsing) {
		fix = []diag.Edit{edit}
	}
	message := "white space comes " + where + ", so the fields are taken for text by " + addons.Who(t.parsing)
	t.ReportAt(edit.End, ruleLeadingBlank, t.parsing, message, hint, fix...)
}

// without returns the file's bytes less those that an edit deletes.
func (t text) without(edit diag.Edit) []byte {
	return slices.Concat(t.Data[:edit.Start], t.Data[edit.End:])
}

func (t text) checkDisabled(readers host.Set) bool {
	flag := t.switchValue()
	isTrue := strings.EqualFold(flag.Text, "true")
	if flag.Type != skills.TypeBoolean || isTrue != (flag.Key == "disabled") {
		return false
	}
	message := fmt.Sprintf("the %s is switched off for %s", t.Place.Kind, addons.Who(t.parsing))
	if ignoring := readers.Without(t.parsing); len(ignoring) > 0 {
		message += "; " + addons.Who(ignoring) + " ignores this field"
	}
	t.ReportAt(flag.Start, ruleDisabled, t.parsing, message, "delete the line to switch it on")
	return true
}

// checkPaths reports whether the rule was meant for some files only.
func (t text) checkPaths() bool {
	const hint = "to have it read only when it is needed, make it a skill: clinectl skill new NAME"
	if paths := t.doc.Value("paths"); paths.Type != skills.TypeNothing {
		message := `"paths" is ignored by ` + addons.Who(t.parsing) + ", so the rule is sent with every request"
		t.ReportAt(paths.Start, rulePaths, t.parsing, message, hint)
		return true
	}
	// Cursor's way to say the same has never worked in Cline, and is often left over from a copy.
	always := t.doc.Value("alwaysApply")
	if always.Type == skills.TypeBoolean && strings.EqualFold(always.Text, "false") {
		message := `Cline ignores "alwaysApply", so the rule is sent with every request`
		t.ReportAt(always.Start, addons.AsNote(rulePaths), t.parsing, message, hint)
		return true
	}
	return false
}

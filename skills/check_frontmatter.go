package skills

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
)

// checkFrontmatter applies the rules on fences and fields. Named says that the folder's name is the skill's.
func (l *linter) checkFrontmatter(named bool) {
	if bomLength(l.text) > 0 {
		fix := []diag.Edit{{End: len(bom.Mark)}}
		if l.block.late && strings.HasPrefix(l.text, bom.Mark+bom.Mark) {
			fix = l.ifHarmless(diag.Edit{End: l.block.open})
		}
		rule := ruleBOM
		who := "legacy before " + host.LoadsSkillWithBOM[host.Legacy]
		if l.Installed.Lacking(host.LoadsSkillWithBOM).Has(host.Legacy) {
			rule.Severity = diag.SeverityError
			who = "the installed " + l.Installed.Name(host.Legacy)
		}
		l.report(rule, legacyOnly, 0, "the file starts with a byte order mark, so "+who+" drops the skill",
			"save it as UTF-8 without the mark", fix...)
	}
	if !l.block.found {
		l.checkFences()
		return
	}
	if l.block.late {
		l.checkLeadingBlank()
	}
	// An error can swallow the lines after it, so what seems missing may be there.
	broken := slices.ContainsFunc(l.faults, func(f fault) bool { return len(f.hosts) == len(host.All) })
	if (broken || len(l.Fields) == 0) && !l.checkColons() {
		return
	}
	l.checkYAML()
	l.checkTypes()
	l.checkValues()
	l.checkTypos()
	l.checkSpecification()
	if broken {
		return
	}
	first := skipComments(l.text[:l.block.end], l.block.start)
	hasText := first < l.block.end && l.text[first] != '{'
	if len(l.Fields) == 0 && hasText {
		l.noFrontmatter(first, "the frontmatter holds no fields", "write each field as key: value, with a space after the colon")
		return
	}
	if named {
		l.checkName()
	}
	if l.isBlankOnLegacy("description") {
		l.drop(ruleDescriptionMissing, legacyOnly, l.fieldOrFence("description"), "the frontmatter has no description",
			`add "description:" with what the skill does and when to use it`)
	}
}

var tightColon = lazy.Pattern(`(?m)^(` + strings.Join(knownKeys(), "|") + `):(?:\x{a0}|(\S))`)

// checkColons reports whether each known key has a space after its colon. Without one, the parser's own complaints mislead.
func (l *linter) checkColons() bool {
	yaml := l.text[l.block.start:l.block.end]
	at := tightColon().FindStringSubmatchIndex(yaml)
	if at == nil {
		return true
	}
	cause := "no space follows the colon"
	if at[4] < 0 {
		cause = "a no-break space follows the colon"
	}
	fix := l.ifHarmless(diag.Edit{Start: l.block.start, End: l.block.end, New: tightColon().ReplaceAllString(yaml, "$1: $2")})
	l.drop(ruleYAML, host.All.Without(l.Loads), l.block.start+at[3]+1, cause, "put an ordinary space after it", fix...)
	return false
}

func (l *linter) seeing(hosts host.Set) host.Set { return hosts.Intersect(host.Where(l.block.seenBy)) }

func (l *linter) fieldOrFence(key string) int {
	if field, ok := l.Field(key); ok {
		return field.Start
	}
	return l.block.open
}

func (l *linter) isBlankOnLegacy(key string) bool {
	return l.kindOn(host.Legacy, key).isStringOrNull() && l.stringOn(host.Legacy, key) == ""
}

// checkFences says why no frontmatter was found.
func (l *linter) checkFences() {
	const wanted = `start the file with four lines: "---", "name: …", "description: …" and "---"`
	open := host.LeadingSpace(l.text)
	end := lineEnd(l.text, open)
	switch line := l.text[open:end]; {
	case line == fence && strings.HasPrefix(l.text[nextLine(l.text, open):], fence):
		l.noFrontmatter(open, "the frontmatter is empty", "put a name and a description between the fences")
	case line == fence:
		l.noFrontmatter(open, "the frontmatter is never closed", `add a line of "---", not indented, after the last field`)
	case strings.HasPrefix(line, fence+"\r"):
		l.noFrontmatter(open, "the lines end in a bare carriage return", "save the file with LF or CRLF line ends")
	case strings.TrimRight(line, " \t\u00a0") == fence:
		l.noFrontmatter(open+len(fence), "white space follows the opening fence", `make the line exactly "---"`,
			l.ifHarmless(diag.Edit{Start: open + len(fence), End: end})...)
	case strings.HasPrefix(line, "--"):
		l.noFrontmatter(open, `the opening fence is not exactly "---"`, "put three dashes alone on the first line")
	case l.hasFrontmatterLater(end):
		l.noFrontmatter(open, "text comes before the frontmatter",
			`delete it or move it below the frontmatter, so that "---" is the first line`)
	default:
		l.noFrontmatter(open, "the file has no frontmatter", wanted)
	}
}

func (l *linter) hasFrontmatterLater(from int) bool {
	i := strings.Index(l.text[from:], "\n"+fence)
	return i >= 0 && parse("", l.text[from+i+1:]).Description != ""
}

func (l *linter) noFrontmatter(offset int, cause, hint string, fix ...diag.Edit) {
	if l.Hosts.Has(host.Legacy) {
		l.drop(ruleFrontmatterMissing, legacyOnly, offset, cause, hint, fix...)
		return
	}
	loaded := ruleFrontmatterMissing
	loaded.Severity = diag.SeverityWarning
	l.report(loaded, l.Loads, offset, cause+", so "+l.subject(l.Loads, "load")+" the skill without a description", hint, fix...)
}

func (l *linter) checkLeadingBlank() {
	start := bomLength(l.text)
	l.report(ruleLeadingBlank, host.SDK, l.block.open,
		"white space comes before the opening fence, so "+l.subject(host.SDK, "ignore")+" every field",
		`make "---" the first line`, l.ifHarmless(diag.Edit{Start: start, End: l.block.open})...)
}

// ifHarmless returns an edit that uncovers the frontmatter, unless an error in there would then cost the skill a host for good.
func (l *linter) ifHarmless(edit diag.Edit) []diag.Edit {
	next := l.edited(edit)
	for range maxPerRule {
		if len(l.Loads.Without(next.Loads)) == 0 {
			return []diag.Edit{edit}
		}
		trial := &linter{Skill: next, LintOptions: l.LintOptions}
		trial.checkYAML()
		trial.checkTypes()
		i := slices.IndexFunc(trial.findings, func(f diag.Finding) bool { return f.Fixable })
		if i < 0 {
			break
		}
		next = next.edited(trial.findings[i].Fix[0])
	}
	return nil
}

func (l *linter) checkYAML() {
	for _, fault := range l.faults[:min(len(l.faults), maxPerRule)] {
		fault, fix := l.diagnose(fault)
		l.drop(ruleYAML, l.seeing(fault.hosts), fault.offset, fault.cause, cmp.Or(fault.hint, "put the value in quotes"), fix...)
	}
}

func (l *linter) checkTypes() {
	for _, key := range []string{"name", "description"} {
		field, _ := l.Field(key)
		wrong := host.Where(func(h host.Host) bool { return l.block.seenBy(h) && !field.kindOn(h).isStringOrNull() })
		if len(wrong) == 0 {
			continue
		}
		var fix []diag.Edit
		if field.Value() != "" && field.Value() == l.written(field) {
			fix = append(fix, l.setEdit(key, Scalar(field.Value())))
		}
		l.drop(ruleFieldType, wrong, field.ValueStart, fmt.Sprintf("YAML reads the %s as %s", key, field.kindOn(wrong[0])),
			"write it as text, in quotes", fix...)
	}
	if flag, ok := l.switchField(); ok && flag.kindOn(host.CLI) != kindBoolean {
		var fix []diag.Edit
		switch strings.ToLower(flag.Value()) {
		case "true", "yes", "on", "1":
			fix = append(fix, l.setEdit(flag.Key, "true"))
		case "false", "no", "off", "0":
			fix = append(fix, l.setEdit(flag.Key, "false"))
		}
		l.drop(ruleFieldType, l.seeing(host.SDK), flag.ValueStart,
			fmt.Sprintf("YAML reads %q as %s where a boolean belongs", flag.Key, flag.kindOn(host.CLI)),
			"write true or false, without quotes", fix...)
	}
}

func (s *Skill) written(field Field) string { return s.text[field.ValueStart:field.ValueEnd] }

func (l *linter) checkName() {
	name := l.stringOn(host.Legacy, "name")
	wanted := "name: " + Scalar(l.Folder)
	switch field, _ := l.Field("name"); {
	case l.isBlankOnLegacy("name"):
		l.drop(ruleNameMissing, legacyOnly, l.fieldOrFence("name"), "the frontmatter has no name", "add the line: "+wanted, l.nameFix()...)
	case name != "" && name != l.Folder:
		l.drop(ruleNameMismatch, legacyOnly, field.ValueStart,
			fmt.Sprintf("the name %s differs from the folder's, %s", quoteShort(name), quoteShort(l.Folder)),
			"rename the folder, or write: "+wanted, l.nameFix()...)
	}
}

func (l *linter) nameFix() []diag.Edit {
	// A linked file has two folders, and a name that suits this one would break the other.
	target, err := filepath.EvalSymlinks(l.path)
	isLinkedFromOtherFolder := err == nil && filepath.Base(filepath.Dir(target)) != l.Folder
	if l.Exists == nil && isLinkedFromOtherFolder {
		return nil
	}
	// Here it is the folder's name that may be wrong: it is invalid, or whatever someone called their clone.
	if CheckName(l.Folder) != nil && CheckName(l.stringOn(host.Legacy, "name")) == nil || l.exists(".git") &&
		!IsScanned(filepath.Dir(filepath.Dir(l.path))) {
		return nil
	}
	if slices.ContainsFunc(l.Fields, func(f Field) bool { return f.Key != "name" && l.meantKey(f.Key) == "name" }) {
		return nil
	}
	edit := l.setEdit("name", Scalar(l.Folder))
	if after := l.edited(edit); after.stringOn(host.Legacy, "name") != l.Folder || !l.keptIn(after, "name") {
		return nil
	}
	return []diag.Edit{edit}
}

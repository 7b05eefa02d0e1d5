package lint

import (
	"cmp"
	"path/filepath"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
	"clinectl/skills"
)

// disk is the disk with the linter's unsaved files.
type disk struct {
	store.View
	linter Linter
}

func (d disk) ReadFile(path string) ([]byte, error) { return d.linter.Read(path) }

func checkIndex(l Linter, file Input) result {
	index := skillindex.At(filepath.Join(file.Path, "..", "..", ".."))
	checked := diag.File{Kind: file.Kind, Loads: diag.NewVerdicts(host.All.Names(), host.SDK.Names())}
	return l.result(file, checked, index.Check(disk{linter: l}, file.Data)...)
}

// checkPins gives no verdicts, since no host loads a lock.
func checkPins(l Linter, file Input) result {
	root := filepath.Join(file.Path, "..", "..")
	return l.result(file, diag.File{}, skillsrc.EditedPins(l.Env, root)...)
}

func checkSkill(l Linter, file Input) result {
	if l.addonKind(file) == diag.KindPlugin { // the CLI has a stricter loader for these
		return checkPlugin(l, file)
	}
	options := skills.LintOptions{
		Hosts:     l.Config.Hosts,
		Installed: l.Env.Cline,
		Shown:     file.shownPath(),
		InSkill:   file.inSkill,
		Exists:    file.exists,
	}
	checked, findings := skills.Lint(file.Path, file.Data, options)
	for i, f := range findings {
		if f.Rule == TruncatedRule && l.indexes.giveWhole(file.Path) {
			findings[i].Severity = diag.SeverityNote
			findings[i].Message = "the skill is longer than the skills tool allows, " +
				"so the index tells the model to read its file"
			findings[i].Hint = strings.TrimPrefix(f.Hint, skills.IndexHint)
		}
	}
	return l.result(file, checked, findings...)
}

func checkProjectServers(l Linter, file Input) result {
	options := config.LintOptions{Hosts: l.Config.CountedHosts(), Project: true}
	checked, findings := config.Lint(file.shownPath(), file.Data, options)
	doc := cmp.Or(config.ParseLeniently(file.Data), &config.Document{})
	lines := diag.NewLines(file.Data)
	for _, entry := range doc.Entries {
		for _, f := range append(project.CheckEntry(entry), l.Config.Policy.Check(entry.Server())...) {
			f.Path = file.shownPath()
			f.Line, f.Column = lines.Position(entry.Key.Index)
			findings = append(findings, f)
		}
	}
	return l.result(file, checked, findings...)
}

// checkSettings judges a settings file for the hosts that read it.
func checkSettings(l Linter, file Input) result {
	readers := file.Readers
	if readers == nil {
		selected, _ := live.Select(l.Env, file.Path, "") // only a target can be unknown
		readers = selected[0].Hosts
	}
	options := config.LintOptions{Hosts: readers.Intersect(l.Config.CountedHosts())}
	if l.UsesVariables {
		options.Lookup = l.Env.Lookup
	}
	checked, findings := config.Lint(file.shownPath(), file.Data, options)
	return l.result(file, checked, findings...)
}

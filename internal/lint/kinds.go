package lint

import (
	"cmp"
	"path/filepath"
	"slices"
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

// fileKind is one kind of file: where it is found, and what judges it. The driver does the rest: it reads the file,
// filters the findings, and applies their fixes.
type fileKind struct {
	kind      diag.Kind
	matches   func(path string) bool // by its absolute path alone
	inProject []string               // files or folders, from a project's root, that are checked when no path is given
	ofSkills  bool                   // skill lint covers it too
	check     func(l Linter, file Input) (diag.File, []diag.Finding)
	edit      func(path string, edit func(old []byte) ([]byte, error)) store.Change // how a fix is written
}

// fileKinds are all that lint and doctor check. The first that matches a file wins.
var fileKinds = []fileKind{
	{
		kind: diag.KindSkill, matches: named(host.SkillFileName), inProject: skillFolders(), ofSkills: true,
		check: checkSkill, edit: store.EditFile,
	},
	{
		kind: diag.KindProject, matches: named(project.FileName), inProject: []string{project.FileName},
		check: checkProjectServers, edit: store.EditSettings,
	},
	{
		kind: diag.KindSettings, matches: named(host.SettingsFileName),
		inProject: []string{host.SettingsFileName, ".cline/" + host.SettingsFileName},
		check:     checkSettings, edit: store.EditSettings,
	},
	{
		kind: diag.KindIndex, matches: named(skillindex.ProjectFile), inProject: []string{skillindex.ProjectFile}, ofSkills: true,
		check: checkIndex, edit: store.EditFile,
	},
	{kind: diag.KindLock, matches: named(skillsrc.LockFile), inProject: []string{skillsrc.LockFile}, ofSkills: true, check: checkPins},
}

// disk is the disk with the linter's unsaved files.
type disk struct {
	store.View
	linter Linter
}

func (d disk) ReadFile(path string) ([]byte, error) { return d.linter.Read(path) }

func checkIndex(l Linter, file Input) (diag.File, []diag.Finding) {
	index := skillindex.At(filepath.Join(file.Path, "..", "..", ".."))
	return diag.File{Kind: file.Kind, Loads: diag.NewVerdicts(host.All.Names(), host.SDK.Names())}, index.Check(disk{linter: l}, file.Data)
}

// checkPins counts for no file, since no host loads a lock.
func checkPins(l Linter, file Input) (diag.File, []diag.Finding) {
	return diag.File{}, skillsrc.EditedPins(l.Env, filepath.Join(file.Path, "..", ".."))
}

func checkSkill(l Linter, file Input) (diag.File, []diag.Finding) {
	options := skills.LintOptions{
		Hosts: l.Config.Hosts, Installed: l.Env.Cline, Shown: file.shownPath(), InSkill: file.inSkill, Exists: file.exists,
	}
	checked, findings := skills.Lint(file.Path, file.Data, options)
	for i, f := range findings {
		if f.Rule == TruncatedRule && l.isReadWhole(file.Path) {
			findings[i].Severity = diag.SeverityNote
			findings[i].Message = "the skill is longer than the skills tool allows, so the index tells the model to read its file"
			findings[i].Hint = strings.TrimPrefix(f.Hint, skills.IndexHint)
		}
	}
	return checked, findings
}

// isReadWhole asks the indexes that count here, and that of the package in which the skill lies.
func (l Linter) isReadWhole(path string) bool {
	indexes := append(skillindex.Here(l.Env), skillindex.At(filepath.Join(path, "..", "..", "..", "..")))
	return slices.ContainsFunc(indexes, func(x skillindex.Index) bool { return x.GivesWhole(path) })
}

func checkProjectServers(l Linter, file Input) (diag.File, []diag.Finding) {
	checked, findings := config.Lint(file.shownPath(), file.Data, config.LintOptions{Hosts: l.Config.CountedHosts(), Project: true})
	doc, lines := cmp.Or(config.ParseLeniently(file.Data), &config.Document{}), diag.NewLines(file.Data)
	for _, entry := range doc.Entries {
		for _, f := range append(project.CheckEntry(entry), l.Config.Policy.Check(entry.Server())...) {
			f.Path = file.shownPath()
			f.Line, f.Column = lines.Position(entry.Key.Index)
			findings = append(findings, f)
		}
	}
	return checked, findings
}

// checkSettings holds a live file to the hosts that read it.
func checkSettings(l Linter, file Input) (diag.File, []diag.Finding) {
	readers := file.Readers
	if readers == nil {
		selected, _ := live.Select(l.Env, file.Path, "") // only a target can be unknown
		readers = selected[0].Hosts
	}
	options := config.LintOptions{Hosts: readers.Intersect(l.Config.CountedHosts())}
	if l.UsesVariables {
		options.Lookup = l.Env.Lookup
	}
	return config.Lint(file.shownPath(), file.Data, options)
}

// named matches the paths that end in these slash-separated elements.
func named(ending string) func(path string) bool {
	ending = string(filepath.Separator) + filepath.FromSlash(ending)
	return func(path string) bool { return strings.HasSuffix(path, ending) }
}

func skillFolders() []string {
	var paths []string
	for _, folder := range host.ProjectSkillFolders {
		paths = append(paths, folder.Path)
	}
	return paths
}

// kindOf returns the kind of a file that a walk picks up, and "" for any other.
func kindOf(path string) diag.Kind {
	if i := slices.IndexFunc(fileKinds, func(k fileKind) bool { return k.matches(path) }); i >= 0 {
		return fileKinds[i].kind
	}
	return ""
}

func tableRow(kind diag.Kind) fileKind {
	return fileKinds[slices.IndexFunc(fileKinds, func(k fileKind) bool { return k.kind == kind })]
}

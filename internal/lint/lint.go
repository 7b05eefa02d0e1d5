// Package lint runs the rules. A table says which kinds of file there are; one driver finds such files, judges them
// on all cores, filters the findings by what the project has decided, and plans the fixes.
package lint

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"clinectl/internal/addons"
	"clinectl/internal/addons/instructions"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// Linter checks files. It reads only what it is given or finds below the given folders, and writes nothing.
type Linter struct {
	Env           platform.Env
	Config        Config
	SkillsOnly    bool // pass over the kinds of file that are not about skills
	OwnOnly       bool // pass over vendored code, builds and test data
	UsesVariables bool // judge references by this shell's variables, which differ from one machine to the next

	unsaved map[string][]byte // bytes to check in place of a file's own, by its real path
	places  *addons.Places    // see withPlaces
	indexes *indexes          // see withPlaces
}

// Input is a file to check.
type Input struct {
	Path    string // absolute
	Kind    diag.Kind
	Data    []byte
	Readers host.Set // the hosts that read a settings file; nil finds them by its path

	shown   string                     // as the person named it, or relative to what they named
	isLink  bool                       // the path itself is a symbolic link
	inSkill bool                       // a folder above it holds a SKILL.md
	exists  func(relative string) bool // for a skill that is not on disk yet: see skills.LintOptions
}

func (file Input) shownPath() string { return cmp.Or(file.shown, file.Path) }

// result is what came of one file or folder. File has no kind for a folder, and for a skill's supporting file.
type result struct {
	path     string
	file     diag.File
	findings []diag.Finding

	item *instructions.Item // for a rule, a workflow or a subagent, which may lose to another
	root string             // the project of the item; empty for the person's own
}

// Check judges one file whose bytes the caller has.
func (l Linter) Check(file Input) diag.Report { return join(l.check(file)) }

// Unreadable returns the report on a file that the caller could not read, as Run would give it.
func (l Linter) Unreadable(file Input, err error) diag.Report { return join(l.unreadable(file, err)) }

// Run checks files and folders. Reports name them as they were given. It fails only if ctx ends.
func (l Linter) Run(ctx context.Context, paths []string) (diag.Report, error) {
	l = l.withPlaces()
	results := l.walk(ctx, paths)
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(a.path, b.path) })
	results = slices.CompactFunc(results, func(a, b result) bool { return a.path == b.path })
	l.markClashes(results)
	return join(results...), ctx.Err()
}

func join(results ...result) diag.Report {
	report := diag.Report{Files: make([]diag.File, 0, len(results)), Findings: []diag.Finding{}}
	for _, r := range results {
		if r.file.Kind != "" {
			report.Files = append(report.Files, r.file)
		}
		report.Findings = append(report.Findings, r.findings...)
	}
	return report
}

func (l Linter) covers(kind diag.Kind) bool { return !l.SkillsOnly || tableRow(kind).ofSkills }

// errOutside keeps a committed link from having a private file quoted.
var errOutside = errors.New("it is a link that leads outside its project")

// Read returns a file's bytes, if lint may look at them.
func (l Linter) Read(path string) ([]byte, error) {
	if kindByName(path) == diag.KindProject && platform.Exists(path) && platform.LeadsOutside(filepath.Dir(filepath.Dir(path)), path) {
		return nil, errOutside
	}
	if len(l.unsaved) > 0 {
		if data, ok := l.unsaved[realPath(path)]; ok {
			return data, nil
		}
	}
	return platform.ReadFile(path)
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func (l Linter) readAndCheck(file Input) result {
	var err error
	if file.Data, err = l.Read(file.Path); err != nil {
		return l.unreadable(file, err)
	}
	return l.check(file)
}

func (l Linter) check(file Input) result {
	return tableRow(file.Kind).check(l.withPlaces(), file)
}

// result is the one way out for findings: it filters them, and names the file as the person did.
func (l Linter) result(file Input, verdicts diag.File, findings ...diag.Finding) result {
	for i := range findings {
		findings[i].Path = file.Path
	}
	findings = l.Config.Filter(findings)
	verdicts.Path = file.shownPath()
	for i := range findings {
		findings[i].Path = verdicts.Path
	}
	return result{path: file.Path, file: verdicts, findings: findings}
}

func (l Linter) unreadable(file Input, err error) result {
	if broken, ok := l.brokenLink(file, err); ok {
		return broken
	}
	noun := "file"
	hint := "look at it with: " + diag.UserShell().ShowAccess(file.shownPath())
	if file.Kind == "" {
		noun = "path"
	}
	switch {
	case errors.Is(err, platform.ErrTooLarge):
		hint = "make it smaller, or ignore it in " + ConfigFile
	case errors.Is(err, fs.ErrPermission):
		hint = "allow it with: " + diag.UserShell().AllowReading(file.shownPath())
	}
	finding := ruleUnreadable.Finding(host.All.Names(), "cannot read this "+noun+": "+platform.Cause(err).Error(), hint)
	finding.OverLimit = errors.Is(err, platform.ErrTooLarge)
	return l.result(file, diag.File{Kind: file.Kind, Loads: diag.UnknownVerdicts(host.All.Names())}, finding)
}

// Package lint finds skills and settings files, judges them on all cores, and plans their repairs.
package lint

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/platform"
	"clinectl/skills"
)

// Linter checks files. It reads only what it is given or finds below the given folders, and writes nothing.
type Linter struct {
	Env        platform.Env
	Config     Config
	SkillsOnly bool // pass over settings files
	// unsaved holds bytes to check in place of a file's own, by its real path: the outcome of a dry run.
	unsaved map[string][]byte
}

// target is a file to check.
type target struct {
	path  string // absolute
	shown string // as the person named it, or relative to what they named
	kind  diag.Kind

	inSkill bool // a folder above it holds a SKILL.md
}

// result is what came of one file or folder. File is empty for a folder, and for a skill's supporting file.
type result struct {
	target
	file     diag.File
	findings []diag.Finding
}

// Run checks files and folders. Reports name them as they were given. It fails only if ctx ends.
func (l Linter) Run(ctx context.Context, paths []string) (diag.Report, error) {
	results := l.walk(ctx, paths)
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(a.path, b.path) })
	results = slices.CompactFunc(results, func(a, b result) bool { return a.path == b.path })
	report := diag.Report{Files: make([]diag.File, 0, len(results)), Findings: []diag.Finding{}}
	for _, r := range results {
		if r.file.Kind != "" {
			r.file.Path = r.shown
			report.Files = append(report.Files, r.file)
		}
		for _, finding := range r.findings {
			finding.Path = r.shown
			report.Findings = append(report.Findings, finding)
		}
	}
	return report, ctx.Err()
}

// ProjectPaths returns what is checked when no path is given, whether it exists or not.
func (l Linter) ProjectPaths() ([]string, error) {
	root, ok := l.Env.ProjectRoot()
	if !ok {
		return nil, diag.Usage("the home folder is not a project").WithHint("name what to check, as in: clinectl lint ~/.cline/skills")
	}
	var paths []string
	for _, folder := range host.ProjectSkillFolders {
		paths = append(paths, folder.Path)
	}
	if !l.SkillsOnly {
		paths = append(paths, projectServers, host.SettingsFileName, ".cline/"+host.SettingsFileName)
	}
	for i, path := range paths {
		paths[i] = l.Env.Join(root, path)
		if relative, err := filepath.Rel(l.Env.Dir, paths[i]); err == nil {
			paths[i] = relative
		}
	}
	return paths, nil
}

const projectServers = ".cline/mcp.json"

// kindByName returns the kind of a file that a walk picks up, and "" for any other.
func kindByName(dir, name string) diag.Kind {
	switch {
	case name == host.SkillFileName:
		return diag.KindSkill
	case name == host.SettingsFileName:
		return diag.KindSettings
	case name == filepath.Base(projectServers) && filepath.Base(dir) == filepath.Dir(projectServers):
		return diag.KindProject
	}
	return ""
}

func (l Linter) read(path string) ([]byte, error) {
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

func (l Linter) checkFile(t target) result {
	data, err := l.read(t.path)
	if err != nil {
		return l.unreadable(t, err)
	}
	return l.check(t, data)
}

func (l Linter) check(t target, data []byte) result {
	r := result{target: t}
	if t.kind == diag.KindSkill {
		r.file, r.findings = skills.Lint(t.path, data, skills.LintOptions{Hosts: l.Config.Hosts})
	} else {
		r.file, r.findings = config.Lint(t.shown, data, config.LintOptions{Hosts: l.readers(t), Project: t.kind == diag.KindProject})
	}
	r.findings = l.Config.applyRules(r.findings)
	return r
}

// readers returns the hosts that count for a settings file: a live file is held to those that read it.
func (l Linter) readers(t target) host.Set {
	files, err := live.Select(l.Env, t.path, "")
	if err != nil {
		return l.Config.hosts()
	}
	return files[0].Hosts.Intersect(l.Config.hosts())
}

func (l Linter) unreadable(t target, err error) result {
	noun, hint := "file", "look at it with: ls -ld "+diag.Shell(t.shown)
	if t.kind == "" {
		noun = "path"
	}
	switch {
	case errors.Is(err, platform.ErrTooLarge):
		hint = "make it smaller, or ignore it in " + ConfigFile
	case errors.Is(err, fs.ErrPermission):
		hint = "allow it with: chmod u+rX " + diag.Shell(t.shown)
	}
	finding := ruleUnreadable.Finding(l.Config.hosts().Names(), "cannot read this "+noun+": "+platform.Cause(err).Error(), hint)
	return result{t, diag.File{Kind: t.kind, Loads: diag.UnknownVerdicts(host.All.Names())}, l.Config.applyRules([]diag.Finding{finding})}
}

// Rules returns the rules on files and folders as such.
func Rules() []diag.Rule { return []diag.Rule{ruleUnreadable, ruleLinkLoop} }

var (
	ruleUnreadable = diag.Rule{
		ID: "file-unreadable", Severity: diag.SeverityError,
		Summary: "A file or folder cannot be read",
		Explanation: "It is missing, closed to this user, a link that leads nowhere or round in a circle, not a regular file, or larger than 16 MiB. " +
			"Its verdicts are `null`, and the other files are still checked.",
	}
	ruleLinkLoop = diag.Rule{
		ID: "file-link-loop", Severity: diag.SeverityWarning,
		Summary:     "A symbolic link leads back to a folder that holds it",
		Explanation: "Following the link would never end, so lint does not. A model that searches the folder may.",
	}
)

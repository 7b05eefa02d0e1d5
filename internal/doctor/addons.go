package doctor

import (
	"fmt"
	"path/filepath"
	"slices"

	"clinectl/internal/addons"
	"clinectl/internal/addons/instructions"
	"clinectl/internal/addons/unasked"
	"clinectl/internal/cline/detect"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/scope"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/store"
	"clinectl/platform"
)

// checkAddons reports the rules, workflows, hooks, subagents and Agent Plugins that a host skips.
// inPackages are the paths of such files below the root.
func (x *exam) checkAddons(inPackages []string) {
	linter := x.linter()
	report, _ := linter.Run(x.ctx, append(addonPaths(x.Env, platform.Exists), inPackages...)) // the caller looks at ctx
	isSkill := func(path string) bool { return isInSkillsFolder(x.Env, path) }
	report.Files = slices.DeleteFunc(report.Files, func(f diag.File) bool { return isSkill(f.Path) || f.Kind == diag.KindIndex })
	byPath := map[string][]diag.Finding{}
	for _, f := range report.Findings {
		byPath[f.Path] = append(byPath[f.Path], f)
	}
	fixes := map[string]*Fix{}
	for _, file := range report.Files {
		x.report.Files = append(x.report.Files, file)
		own := diag.Report{Files: []diag.File{file}, Findings: byPath[file.Path]}
		if planned := linter.Fixes(own, func(diag.Finding) bool { return true }); planned != nil {
			summary := "Repair " + x.Env.Short(file.Path)
			fixes[file.Path] = &Fix{Summary: summary, stage: stageMachine, changes: planned}
		}
	}
	isReportedElsewhere := func(f diag.Finding) bool { return isSkill(f.Path) || isSkillIndex(x.Env, f.Path) }
	for _, f := range mergeNotes(slices.DeleteFunc(report.Findings, isReportedElsewhere)) {
		if f.Fixable {
			x.keep(f, fixes[f.Path])
		} else {
			x.keep(f, nil)
		}
	}
	for _, f := range unasked.Findings(x.Env) {
		x.keep(f, nil)
	}
	x.checkRulesInSubfolders()
	x.checkCompanyLimits()
}

// addonPaths returns those of the person's and the project's folders that keep accepts.
func addonPaths(env platform.Env, keep func(path string) bool) []string {
	root, _ := env.ProjectRoot()
	places := addons.NewPlaces(env)
	var paths []string
	for _, kind := range addons.Kinds {
		for _, folder := range places.Folders(kind, root) {
			if keep(folder.Path) {
				paths = append(paths, folder.Path)
			}
		}
	}
	return paths
}

// isInSkillsFolder is true below .clinerules/skills, which checkSkills reports on.
func isInSkillsFolder(env platform.Env, path string) bool {
	root, inProject := env.ProjectRoot()
	relative, err := filepath.Rel(filepath.Join(root, ".clinerules", "skills"), path)
	return inProject && err == nil && filepath.IsLocal(relative)
}

func isSkillIndex(env platform.Env, path string) bool {
	root, _ := env.ProjectRoot()
	return path == skillindex.At(root).Path
}

// mergeNotes gives a folder one note in place of the same note on each of its files.
func mergeNotes(findings []diag.Finding) []diag.Finding {
	type key struct{ folder, message string }
	keyOf := func(f diag.Finding) key { return key{filepath.Dir(f.Path), f.Message} }
	counts := map[key]int{}
	for _, f := range findings {
		counts[keyOf(f)]++
	}
	var merged []diag.Finding
	for _, f := range findings {
		count := counts[keyOf(f)]
		switch {
		case f.Severity != diag.SeverityNote || count == 1:
			merged = append(merged, f)
		case count > 1:
			counts[keyOf(f)] = 0
			f.Message += fmt.Sprintf(" (and so for %d more in this folder)", count-1)
			merged = append(merged, f)
		}
	}
	return merged
}

// checkRulesInSubfolders offers the plugin to someone whose CLI would miss the project's rules.
func (x *exam) checkRulesInSubfolders() {
	root, inProject := x.Env.ProjectRoot()
	if !inProject || x.hasPlugin() {
		return
	}
	inSubfolder := !platform.SameFile(root, x.Env.Dir)
	hasCLI := slices.ContainsFunc(x.installed, func(found detect.Installation) bool {
		return found.Hosts.Overlaps(host.LoadsPlugins)
	})
	if !inSubfolder && (!hasCLI || !platform.Exists(filepath.Join(root, ".git"))) {
		return
	}
	folder := x.Env.Dir
	if !inSubfolder {
		folder = filepath.Join(root, ".git") // it stands for any subfolder without rules of its own
	}
	if missed := instructions.MissedFrom(addons.NewPlaces(x.Env), root, folder); len(missed) > 0 {
		x.keep(instructions.MissedFinding(missed, inSubfolder), &Fix{
			Summary: "Install clinectl's plugin for the Cline CLI, which adds a project's rules in its subfolders",
			stage:   stageMachine,
			changes: []store.Change{scope.ServeIndex(x.Env, root, true)},
		})
	}
}

func (x *exam) hasPlugin() bool {
	exists, _ := scope.HasPlugin(x.Env)
	return exists
}

package doctor

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/servers/scope"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
	"clinectl/platform"
	"clinectl/skills"
)

// checkSkills reports the skills that are dropped, cut, shadowed or out of a host's sight. Matters of style are lint's.
func (x *exam) checkSkills(inventory skills.Inventory) {
	var suspects []string
	seen := map[string]bool{}
	for _, skill := range inventory.Skills {
		seen[skill.Root()] = true
		seen[skill.Path] = true
	}
	inventory = inventory.Distinct()
	for _, skill := range inventory.Skills {
		if skill.Err != nil {
			x.unreadable(skill.Path, diag.KindSkill, skill.Err)
			continue
		}
		x.report.Files = append(x.report.Files, diag.File{Path: skill.Path, Kind: diag.KindSkill, Loads: skill.Verdicts()})
		if skill.Loose() || skill.Truncated() || len(skill.Readers().Without(skill.Loads)) > 0 {
			suspects = append(suspects, skill.Path)
		}
	}
	// A folder without a SKILL.md may hold a misnamed one, or skills that lie too deep.
	for _, dir := range x.Env.SkillDirs() {
		entries, _ := os.ReadDir(dir.Path) // the inventory has the error
		for _, entry := range entries {
			if path := filepath.Join(dir.Path, entry.Name()); !seen[path] &&
				(entry.IsDir() || entry.Type() == fs.ModeSymlink || skills.MayBeMisnamed(path) && isMisnamed(path)) {
				suspects = append(suspects, path)
			}
		}
	}
	for _, unreadable := range inventory.Unreadable {
		suspects = append(suspects, unreadable.Path)
	}
	x.lintSkills(suspects, seen)
	for _, skill := range inventory.Skills {
		x.checkShadows(skill)
	}
	for _, dir := range x.Env.SkillDirs() {
		x.checkFolder(inventory, dir)
	}
	x.checkUnreadFolders(inventory)
	x.checkPins()
	x.checkIndexes()
	x.checkPackages()
}

func (x *exam) checkIndexes() {
	for _, index := range skillindex.Here(x.Env) {
		data := index.Read()
		write := &Fix{Summary: "Update the skill index", stage: stageMachine, changes: []store.Change{index.Write(store.View{})}}
		for _, f := range index.Check(store.View{}, data) {
			x.keep(f, write)
		}
		for _, f := range index.Missing() {
			x.keep(f, nil)
		}
		if _, served := scope.HasPlugin(x.Env); data != nil && index.Root != "" && !served {
			x.add(ruleIndexAtRoot, host.LoadsPlugins, place{path: index.Path}, "started in a subfolder, the CLI skips this index",
				"fix that with clinectl's plugin: clinectl skill index --yes")
		}
	}
}

// checkPackages notes the skills and servers that lie below the root of a repository.
func (x *exam) checkPackages() {
	const mostFolders = 2000
	paths, complete := x.linter().NestedPaths(x.ctx, mostFolders)
	places := addons.NewPlaces(x.Env)
	var packageAddons []string
	for _, path := range paths {
		if _, isAddon := places.Locate(path); isAddon { // checkAddons has the reason for these
			packageAddons = append(packageAddons, path)
			continue
		}
		x.add(ruleNotAtRoot, host.All, place{path: path},
			"Cline's CLI reads only the repository's root, and an editor only the folder that it opens",
			"move it to the root, unless you open this package on its own; clinectl lint checks it either way")
	}
	x.checkAddons(packageAddons)
	if !complete {
		x.skip("skills and servers deep in this large repository: clinectl lint finds them")
	}
}

func isMisnamed(path string) bool {
	data, err := platform.ReadFile(path)
	return err == nil && skills.IsMisnamed(path, data)
}

func (x *exam) lintSkills(paths []string, listed map[string]bool) {
	if paths == nil {
		return
	}
	linter := x.linter()
	linter.SkillsOnly = true
	report, _ := linter.Run(x.ctx, paths) // the caller looks at ctx
	matters := func(f diag.Finding) bool {
		return f.Severity == diag.SeverityError || f.Rule == lint.TruncatedRule && f.Severity != diag.SeverityNote
	}
	byPath := map[string][]diag.Finding{}
	for _, f := range report.Findings {
		byPath[f.Path] = append(byPath[f.Path], f)
	}
	fixes := map[string]*Fix{}
	for _, file := range report.Files {
		if !listed[file.Path] {
			x.report.Files = append(x.report.Files, file)
		}
		// A fix would count as a local edit of a pinned skill.
		own := diag.Report{Files: []diag.File{file}, Findings: byPath[file.Path]}
		if planned := linter.Fixes(own, matters); planned != nil && !skillsrc.Pinned(filepath.Dir(file.Path)) {
			fixes[file.Path] = &Fix{Summary: "Repair " + x.Env.Short(file.Path), stage: stageMachine, changes: planned}
		}
	}
	for _, f := range report.Findings {
		switch {
		case !matters(f):
		case f.Fixable:
			x.keep(f, fixes[f.Path])
		default:
			x.keep(f, nil)
		}
	}
}

func (x *exam) checkShadows(skill *skills.Installed) {
	const hint = "rename or remove one of them"
	for _, shadow := range skill.Shadows() {
		message := fmt.Sprintf("the skill %q is shadowed by %s, which Cline loads instead", skill.Name, x.Env.Short(shadow.Path))
		x.add(ruleShadowed, shadow.Hosts, place{path: skill.Path}, message, hint)
	}
	if skill.Contested {
		message := fmt.Sprintf("two skills in this folder are named %q, and which one the CLI loads is left to chance", skill.Name)
		x.add(ruleShadowed, host.PicksSameNameByChance, place{path: skill.Path}, message, hint)
	}
}

// checkFolder reports the skills of a folder that some hosts skip, unless those get a skill of that name elsewhere.
func (x *exam) checkFolder(inventory skills.Inventory, dir platform.SkillDir) {
	const mostListed = 3
	var missed []*skills.Installed
	var hosts host.Set
	for _, skill := range inventory.Skills {
		if skill.Dir.Path != dir.Path {
			continue
		}
		left := host.All.Without(skill.Dir.Hosts)
		for _, other := range inventory.Named(skill.Name) {
			left = left.Without(other.Dir.Hosts)
		}
		if len(left) > 0 {
			missed = append(missed, skill)
			hosts = hosts.Union(left)
		}
	}
	root := x.scopeRoot(dir)
	cause := fmt.Sprintf("missing in %s, where %s is not scanned", hosts, x.Env.Short(dir.Path))
	everyones := x.Env.Short(filepath.Join(root, ".agents", "skills"))
	if dir.Scope == platform.ScopeProject && dir.Path == filepath.Join(root, ".claude", "skills") {
		everyones += ", or make links there with: clinectl init --adopt"
	}
	if len(missed) > mostListed {
		x.add(ruleFolderSkipped, hosts, place{path: dir.Path}, diag.Count(len(missed), "skill")+" are "+cause, "move them to "+everyones)
		return
	}
	for _, skill := range missed {
		x.add(ruleFolderSkipped, hosts, place{path: skill.Path}, fmt.Sprintf("the skill %q is %s", skill.Name, cause),
			"move its folder to "+everyones)
	}
}

func (x *exam) scopeRoot(dir platform.SkillDir) string {
	if root, ok := x.Env.ProjectRoot(); ok && dir.Scope == platform.ScopeProject {
		return root
	}
	return x.Env.Home()
}

// checkUnreadFolders gives one note for a folder: its skills may well be meant for another agent.
func (x *exam) checkUnreadFolders(inventory skills.Inventory) {
	for _, folder := range host.UnreadSkillFolders {
		dir := x.Env.Join(x.Env.Home(), folder)
		entries, _ := os.ReadDir(dir) // nothing depends on this folder
		var names []string
		for _, entry := range entries {
			if platform.Exists(filepath.Join(dir, entry.Name(), host.SkillFileName)) &&
				!slices.ContainsFunc(inventory.Skills, func(skill *skills.Installed) bool {
					return strings.EqualFold(skill.Folder, entry.Name())
				}) {
				names = append(names, entry.Name())
			}
		}
		if names != nil {
			f := ruleFolderSkipped.Finding(host.All.Names(), "no Cline host scans this folder, so it does not load "+quoteList(names),
				"if they are meant for Cline, move or link them into "+x.Env.Short(x.Env.GlobalSkillsDir()))
			f.Path = dir
			f.Severity = diag.SeverityNote
			x.keep(f, nil)
		}
	}
}

func (x *exam) checkPins() {
	skillsDir, ok := skillsrc.ProjectSkillsDir(x.Env)
	for _, f := range skillsDir.Unadopted() {
		x.keep(f, nil)
	}
	if !ok || !platform.Exists(skillsDir.LockPath()) {
		return
	}
	statuses, err := skillsDir.Check(x.ctx)
	x.ownFile(skillsDir.LockPath(), err)
	for _, f := range skillsDir.Findings(statuses) {
		x.keep(f, nil)
	}
}

package lint

import (
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/project"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
)

// fileKind is one kind of file: where it is found, and what judges it. The driver does the rest:
// it reads the file, filters the findings, and applies their fixes.
type fileKind struct {
	kind      diag.Kind
	ending    string   // how its path ends; empty for a kind that is known by its folder
	inProject []string // files or folders, from a project's root, that are checked when no path is given
	ofSkills  bool     // skill lint covers it too
	check     func(l Linter, file Input) result
	edit      func(path string, edit func(old []byte) ([]byte, error)) store.Change // writes a fix
}

// fileKinds are all that lint and doctor check. The first that matches a file wins.
var fileKinds = []fileKind{
	{
		kind: diag.KindSkill, ending: ending(host.SkillFileName), inProject: skillFolders(),
		ofSkills: true, check: checkSkill, edit: store.EditFile,
	},
	{
		kind: diag.KindProject, ending: ending(project.FileName), inProject: []string{project.FileName},
		check: checkProjectServers, edit: store.EditSettings,
	},
	{
		kind: diag.KindSettings, ending: ending(host.SettingsFileName),
		inProject: []string{host.SettingsFileName, ".cline/" + host.SettingsFileName},
		check:     checkSettings, edit: store.EditSettings,
	},
	{
		kind: diag.KindIndex, ending: ending(skillindex.ProjectFile),
		inProject: []string{skillindex.ProjectFile},
		ofSkills:  true, check: checkIndex, edit: store.EditFile,
	},
	{
		kind: diag.KindLock, ending: ending(skillsrc.LockFile), inProject: []string{skillsrc.LockFile},
		ofSkills: true, check: checkPins,
	},
	addonRow(diag.KindRule, checkInstructions),
	addonRow(diag.KindWorkflow, checkInstructions),
	addonRow(diag.KindSubagent, checkInstructions),
	addonRow(diag.KindHook, checkHook),
	addonRow(diag.KindPlugin, checkPlugin),
}

func addonRow(kind diag.Kind, check func(Linter, Input) result) fileKind {
	return fileKind{kind: kind, inProject: addons.ProjectPaths(kind), check: check, edit: store.EditFile}
}

func ending(path string) string { return filepath.FromSlash("/" + path) }

func skillFolders() []string {
	var paths []string
	for _, folder := range host.ProjectSkillFolders {
		paths = append(paths, folder.Path)
	}
	return paths
}

// kindByName returns the kind of a path that has one of the fixed names, and "" for any other.
func kindByName(path string) diag.Kind {
	for _, row := range fileKinds {
		if row.ending != "" && strings.HasSuffix(path, row.ending) {
			return row.kind
		}
	}
	return ""
}

// kindOf returns the kind of a file that a walk picks up, and "" for any other.
func (l Linter) kindOf(file Input) diag.Kind {
	if kind := kindByName(file.Path); kind != "" {
		return kind
	}
	return l.withPlaces().addonKind(file)
}

func tableRow(kind diag.Kind) fileKind {
	return fileKinds[slices.IndexFunc(fileKinds, func(k fileKind) bool { return k.kind == kind })]
}

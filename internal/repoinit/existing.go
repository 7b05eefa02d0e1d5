package repoinit

import (
	"os"
	"path/filepath"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/store"
	"clinectl/platform"
)

// OthersServers is where other clients keep a project's servers.
const OthersServers = ".mcp.json"

// UnsharedServers returns the servers of OthersServers that the project's file lacks.
func (r Repository) UnsharedServers() []string {
	names := func(file string) []string {
		data, _ := platform.ReadFile(r.path(file))
		if doc := config.ParseLeniently(data); doc != nil {
			return live.Files{{Doc: doc}}.Names()
		}
		return nil
	}
	shared := names(project.FileName)
	return slices.DeleteFunc(names(OthersServers), func(name string) bool { return slices.Contains(shared, name) })
}

// LinkSkills plans a link in .agents/skills, which every host reads, to each skill that only .claude/skills has.
func (r Repository) LinkSkills() (changes []store.Change) {
	const from, to = ".claude/skills/", ".agents/skills/"
	entries, _ := os.ReadDir(r.path(from))
	for _, entry := range entries {
		name := entry.Name()
		isElsewhere := slices.ContainsFunc(host.ProjectSkillFolders, func(folder host.SkillFolder) bool {
			_, err := os.Lstat(r.path(folder.Path + "/" + name))
			return folder.Path+"/" != from && err == nil
		})
		if isElsewhere || !platform.Exists(r.path(from+name+"/"+host.SkillFileName)) {
			continue
		}
		changes = append(changes, store.EditTree(r.path(to+name), func(old store.Tree) (store.Tree, error) {
			if old != nil {
				return old, nil
			}
			return store.Link(filepath.FromSlash("../../" + from + name)), store.CheckInside(r.Root, r.path(to))
		}))
	}
	return changes
}

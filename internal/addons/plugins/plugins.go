// Package plugins reads Agent Plugins as Cline's CLI does, and finds Cline's own JavaScript plugins.
package plugins

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/cline/switches"
	"clinectl/internal/diag"
	"clinectl/platform"
)

const (
	manifestFile = "plugin.json"
	serversFile  = "mcp.json"
)

// Plugin is an Agent Plugin that the CLI loads, with the servers and skills that it accepts.
type Plugin struct {
	Name    string
	Path    string          // its folder, with links resolved
	Servers []config.Server // each named PLUGIN.SERVER
	Skills  []Skill
}

// Skill is a skill of an Agent Plugin.
type Skill struct {
	Name        string `json:"name"` // PLUGIN:SKILL
	Description string `json:"description"`
	Path        string `json:"path"`
}

// Load returns the Agent Plugins that the CLI loads, which are the same in every project.
func Load(places *addons.Places) []Plugin {
	off := switches.Read(places.Env).DisabledAgentPlugins
	var loaded []Plugin
	for _, plugin := range installed(places) {
		if !slices.Contains(off, plugin.Name) {
			plugin.Servers = readServers(readFile(plugin.Path, serversFile), plugin.identity(places.Env))
			plugin.Skills = readSkills(plugin)
			loaded = append(loaded, plugin)
		}
	}
	return loaded
}

// installed returns the first plugin of each name that has a sound manifest.
func installed(places *addons.Places) []Plugin {
	var found []Plugin
	for _, dir := range pluginFolders(places) {
		name := readManifest(readFile(dir, manifestFile))
		isTaken := slices.ContainsFunc(found, func(p Plugin) bool { return p.Name == name })
		if name != "" && !isTaken {
			found = append(found, Plugin{Name: name, Path: dir})
		}
	}
	return found
}

func pluginFolders(places *addons.Places) []string {
	var dirs []string
	for _, folder := range places.Folders(diag.KindPlugin, "") {
		entries, _ := os.ReadDir(folder.Path) // what cannot be read holds nothing for Cline either
		for _, entry := range entries {
			dirs = append(dirs, realPath(filepath.Join(folder.Path, entry.Name())))
		}
	}
	slices.SortFunc(dirs, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return dirs
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// readFile gives no data for a file that is missing, unreadable, or a link out of the plugin.
func readFile(dir string, inner ...string) *addons.File {
	file := &addons.File{Path: filepath.Join(dir, filepath.Join(inner...))}
	if !platform.LeadsOutside(dir, file.Path) {
		file.Data, _ = platform.ReadFile(file.Path)
	}
	return file
}

func readSkills(plugin Plugin) []Skill {
	var found []Skill
	entries, _ := os.ReadDir(filepath.Join(plugin.Path, "skills")) // a plugin need not have skills
	for _, entry := range entries {
		if skill, ok := readSkill(readFile(plugin.Path, "skills", entry.Name(), host.SkillFileName)); ok {
			skill.Name = plugin.Name + ":" + skill.Name
			found = append(found, skill)
		}
	}
	return found
}

// Package toolrules finds the rules that Cline applies to a tool by its name. Cline cannot apply
// them to a tool behind an index, because it sees only the name of the index's own tool.
package toolrules

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"clinectl/internal/cline/tasks"
	"clinectl/platform"
)

// Disabled returns the "disabledTools" of Cline's global settings, named as the model sees them.
// As in Cline, a file that cannot be read disables nothing.
func Disabled(env platform.Env) []string {
	usual := env.Join(env.ClineDataDir(), "settings", "global-settings.json")
	data, _ := platform.ReadFile(cmp.Or(env.Get("CLINE_GLOBAL_SETTINGS_PATH"), usual))
	var settings struct {
		DisabledTools []string `json:"disabledTools"`
	}
	_ = json.Unmarshal(data, &settings) // An item of the wrong type costs only itself.
	for i, name := range settings.DisabledTools {
		settings.DisabledTools[i] = strings.TrimSpace(name)
	}
	return settings.DisabledTools
}

// FindHook returns the path of a PreToolUse hook that may guard a task's calls, or "".
// Cline does not tell a server its project, so the projects of the latest tasks count too.
func FindHook(env platform.Env) string {
	folders := []string{
		env.Join(env.ClineDir(), "hooks"),
		env.Join(env.Home(), "Documents", "Cline", "Hooks"),
	}
	projects := append(tasks.RecentProjects(env.SessionsDir()), env.Dir)
	if root, inProject := env.ProjectRoot(); inProject {
		projects = append(projects, root)
	}
	for _, project := range projects {
		folders = append(folders,
			env.Join(project, ".clinerules", "hooks"),
			env.Join(project, ".cline", "hooks"))
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // Most of these folders do not exist.
		for _, entry := range entries {
			stem := strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name()))
			if !entry.IsDir() && strings.EqualFold(stem, "PreToolUse") {
				return env.Join(folder, entry.Name())
			}
		}
	}
	return ""
}

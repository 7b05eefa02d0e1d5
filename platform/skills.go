package platform

import "clinectl/internal/cline/host"

// Scope says whether something belongs to a project or to the person.
type Scope string

// The scopes.
const (
	ScopeProject Scope = "project"
	ScopeGlobal  Scope = "global"
)

// SkillDir is a folder that hosts scan for skills.
type SkillDir struct {
	Path   string   `json:"path"`
	Scope  Scope    `json:"scope"`
	Hosts  host.Set `json:"hosts"`
	Exists bool     `json:"exists"`

	Installed host.Versions `json:"-"` // the versions that read it
}

// SkillDirs returns the skill folders, lowest precedence first.
func (e Env) SkillDirs() []SkillDir {
	var dirs []SkillDir
	add := func(path string, scope Scope, hosts host.Set) {
		dirs = append(dirs, SkillDir{Path: path, Scope: scope, Hosts: hosts, Exists: Exists(path), Installed: e.Cline})
	}
	if root, ok := e.ProjectRoot(); ok {
		for _, folder := range host.ProjectSkillFolders {
			add(e.Join(root, folder.Path), ScopeProject, e.Cline.Scanning(folder))
		}
	}
	for _, folder := range host.GlobalSkillFolders {
		path := e.Join(e.Home(), folder.Path)
		hosts := e.Cline.Scanning(folder)
		if moved := e.GlobalSkillsDir(); folder.Path == host.GlobalSkills && moved != path {
			add(moved, ScopeGlobal, host.UsesSharedSkillLoader)
			add(path, ScopeGlobal, hosts.Without(host.UsesSharedSkillLoader))
		} else {
			add(path, ScopeGlobal, hosts)
		}
	}
	return dirs
}

// GlobalSkillsDir returns the folder that --global writes to.
func (e Env) GlobalSkillsDir() string { return e.Join(e.ClineDir(), "skills") }

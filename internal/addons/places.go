// Package addons knows where Cline looks for rules, workflows, subagents, hooks and plugins, and
// holds the checks that all of them share. Its subpackages read each kind as the hosts do.
package addons

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// Folder is a folder, or a single file such as AGENTS.md, in which hosts look for one kind of file.
type Folder struct {
	Kind       diag.Kind
	Path       string
	Root       string // the project or package that it belongs to; empty for the person's own
	Hosts      host.Set
	OtherAgent bool // it is another agent's, such as .cursorrules
}

// Place says where a file lies.
type Place struct {
	Folder
	Inner string // the slash-separated path below the folder; empty if the file is the Folder
}

// Kinds are the kinds of file that have folders here.
var Kinds = []diag.Kind{
	diag.KindRule, diag.KindWorkflow, diag.KindHook, diag.KindSubagent, diag.KindPlugin,
}

// table is one of the host package's lists of folders.
type table struct {
	kind       diag.Kind
	folders    []host.AddonFolder
	otherAgent bool
}

// tables has rules last, because the folders of workflows and hooks lie inside .clinerules.
var tables = []table{
	{kind: diag.KindWorkflow, folders: host.WorkflowFolders},
	{kind: diag.KindHook, folders: host.HookFolders},
	{kind: diag.KindSubagent, folders: host.SubagentFolders},
	{kind: diag.KindPlugin, folders: host.AgentPluginFolders},
	{kind: diag.KindRule, folders: host.RuleFolders},
	{kind: diag.KindRule, folders: host.OtherAgentsRules, otherAgent: true},
}

// ProjectPaths returns the paths, from a project's root, at which files of this kind lie.
func ProjectPaths(kind diag.Kind) []string {
	var paths []string
	for _, t := range tables {
		for _, folder := range t.folders {
			if t.kind == kind && folder.Base == host.InProject {
				paths = append(paths, folder.Path)
			}
		}
	}
	return paths
}

// Places finds the folders on one machine.
type Places struct {
	Env platform.Env

	documents string
	personal  []Folder
	inProject []Folder // each Path is relative, with a separator before it
	roots     sync.Map // whether a folder is a project's root, by its path
}

// NewPlaces resolves the person's own folders.
func NewPlaces(env platform.Env) *Places {
	p := &Places{Env: env, documents: documentsFolder(env)}
	for _, t := range tables {
		p.personal = append(p.personal, p.resolve(t, "")...)
		for _, folder := range t.folders {
			if folder.Base == host.InProject {
				relative := filepath.FromSlash("/" + folder.Path)
				p.inProject = append(p.inProject, t.folder(relative, folder.Hosts))
			}
		}
	}
	// An AGENTS.md inside a folder of rules is one of that folder's, so folders are tried first.
	slices.SortStableFunc(p.inProject, func(a, b Folder) int {
		return strings.Count(a.Path, ".md") - strings.Count(b.Path, ".md")
	})
	return p
}

func (t table) folder(path string, hosts host.Set) Folder {
	return Folder{Kind: t.kind, Path: path, Hosts: hosts, OtherAgent: t.otherAgent}
}

// Folders returns the folders of one kind, lowest precedence first, whether they exist or not.
// With an empty root it returns only the person's own.
func (p *Places) Folders(kind diag.Kind, root string) []Folder {
	var folders []Folder
	for _, t := range tables {
		if t.kind == kind {
			folders = append(folders, p.resolve(t, root)...)
		}
	}
	return append(folders, managedFolders(kind, root)...)
}

// CodePluginFolders returns the folders of Cline's JavaScript plugins.
func (p *Places) CodePluginFolders(root string) []Folder {
	return p.resolve(table{kind: diag.KindPlugin, folders: host.CodePluginFolders}, root)
}

// resolve lists a folder once, even if different hosts arrive at it in different ways.
func (p *Places) resolve(t table, root string) []Folder {
	var folders []Folder
	for _, listed := range t.folders {
		for _, base := range p.bases(listed.Base, root) {
			folder := t.folder(filepath.Join(base, filepath.FromSlash(listed.Path)), listed.Hosts)
			if listed.Base == host.InProject {
				folder.Root = root
			}
			earlier := slices.IndexFunc(folders, func(f Folder) bool { return f.Path == folder.Path })
			if earlier >= 0 {
				folders[earlier].Hosts = folders[earlier].Hosts.Union(folder.Hosts)
			} else {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

func (p *Places) bases(base host.Base, root string) []string {
	switch base {
	case host.InHome:
		return []string{p.Env.Home()}
	case host.InClineDir:
		return []string{p.Env.ClineDir()}
	case host.InOneDrive:
		return oneDriveFolders(p.Env)
	case host.InUserDocuments:
		return []string{p.documents}
	}
	if root == "" {
		return nil
	}
	return []string{root}
}

// Locate says which folder an absolute path belongs to, if any.
func (p *Places) Locate(path string) (Place, bool) {
	for _, folder := range p.personal {
		if inner, ok := below(path, folder.Path); ok {
			return Place{Folder: folder, Inner: inner}, true
		}
	}
	for _, folder := range p.inProject {
		at := strings.LastIndex(path, folder.Path)
		if at < 0 {
			continue
		}
		folder.Root = path[:at]
		folder.Path = folder.Root + folder.Path
		if inner, ok := below(path, folder.Path); ok {
			isSkill := filepath.Base(folder.Path) == ".clinerules" && isInSkillsFolder(inner)
			return Place{Folder: folder, Inner: inner}, !isSkill
		}
	}
	return locateManaged(path)
}

func isInSkillsFolder(inner string) bool {
	return inner == "skills" || strings.HasPrefix(inner, "skills/")
}

// below returns the rest of a path that is the folder or lies in it.
func below(path, folder string) (inner string, ok bool) {
	rest, ok := strings.CutPrefix(path, folder)
	if !ok || rest == "" {
		return "", ok
	}
	if rest[0] != filepath.Separator {
		return "", false
	}
	return filepath.ToSlash(rest[1:]), true
}

// IsAtRoot reports whether Cline reads a folder when it starts at the top of a project. It is false
// for a package inside a repository, and for a project's kind of folder in the home folder.
func (p *Places) IsAtRoot(folder Folder) bool {
	if folder.Root == "" {
		return true
	}
	if known, ok := p.roots.Load(folder.Root); ok {
		return known.(bool)
	}
	there := p.Env
	there.Dir = folder.Root
	root, ok := there.ProjectRoot()
	isRoot := ok && root == folder.Root
	p.roots.Store(folder.Root, isRoot)
	return isRoot
}

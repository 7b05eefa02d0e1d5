package skillsrc

import (
	"path/filepath"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
)

// A project's skills folder, from its root.
const (
	ProjectDir = ".cline/skills"
	LockFile   = ".cline/" + lockName
)

// SkillsDir is a folder that skills are installed into, with its lock file.
type SkillsDir struct {
	Dir   string
	Scope platform.Scope
	Root  string // the project's; empty for the global folder

	env platform.Env
}

// ProjectSkillsDir returns the project's .cline/skills. Outside a project there is none.
func ProjectSkillsDir(env platform.Env) (SkillsDir, bool) {
	root, ok := env.ProjectRoot()
	return projectSkillsDir(env, root), ok
}

func projectSkillsDir(env platform.Env, root string) SkillsDir {
	return SkillsDir{Dir: filepath.Join(root, ProjectDir), Scope: platform.ScopeProject, Root: root, env: env}
}

// GlobalSkillsDir returns the person's own skills folder.
func GlobalSkillsDir(env platform.Env) SkillsDir {
	return SkillsDir{Dir: env.GlobalSkillsDir(), Scope: platform.ScopeGlobal, env: env}
}

// SkillsDirAt returns the project's or the global skills folder, if dir is one of the two.
func SkillsDirAt(env platform.Env, dir string) (SkillsDir, bool) {
	if project, ok := ProjectSkillsDir(env); ok && platform.SameFile(project.Dir, dir) {
		return project, true
	}
	global := GlobalSkillsDir(env)
	return global, platform.SameFile(global.Dir, dir)
}

// LockPath returns the skills folder's lock file.
func (s SkillsDir) LockPath() string { return lockPath(s.Dir) }

// Folder returns the folder of the skill with this name.
func (s SkillsDir) Folder(name string) string { return filepath.Join(s.Dir, name) }

// Pins returns the pins by the names of their folders.
func (s SkillsDir) Pins() (map[string]Pin, error) {
	pins, err := readLock(s.LockPath())
	return pins.Skills, err
}

// Command returns a skill command for this skills folder, ready to paste.
func (s SkillsDir) Command(words ...string) string {
	if s.Scope == platform.ScopeGlobal {
		words = append(words, "--global")
	}
	return "clinectl skill " + diag.Shell(words...)
}

// Forget plans to drop a skill's pin, if it has one.
func (s SkillsDir) Forget(name string) []store.Change {
	return []store.Change{
		s.editReceipts(func(receipts map[string]Fingerprint) { delete(receipts, s.Folder(name)) }),
		editLock(s.LockPath(), func(pins map[string]Pin) { delete(pins, name) }),
	}
}

// location returns a source as the lock file holds it. A folder is given from the project root if
// it is inside the project or was named by a relative path, so that it holds in a teammate's clone.
func (s SkillsDir) location(source Source) string {
	if !isLocal(source.Location) || s.Root == "" {
		return source.String()
	}
	relative, err := filepath.Rel(s.Root, source.Location)
	switch {
	case err == nil && filepath.IsLocal(relative):
		return strings.TrimSuffix("./"+filepath.ToSlash(relative), "/.")
	case err == nil && source.relative:
		return filepath.ToSlash(relative)
	}
	return source.Location
}

// source is the reverse of location.
func (s SkillsDir) source(pin Pin, ref string) Source {
	source := Source{Location: pin.Source, Ref: ref, Path: "."}
	if isLocal(pin.Source) && !filepath.IsAbs(pin.Source) {
		source.Location = filepath.Join(s.Root, pin.Source)
		source.relative = true
	}
	return source
}

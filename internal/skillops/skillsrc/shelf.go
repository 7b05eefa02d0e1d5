package skillsrc

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/bom"
	"clinectl/internal/diag"
	"clinectl/internal/fileversion"
	"clinectl/internal/store"
	"clinectl/platform"
	"clinectl/skills"
)

// A project's shelf, from its root.
const (
	ProjectDir = ".cline/skills"
	LockFile   = ".cline/" + lockName
)

// Shelf is a folder that skills are installed into, with its lock file.
type Shelf struct {
	Dir   string
	Scope platform.Scope
	Root  string // the project's; empty for the global shelf

	env platform.Env
}

// ProjectShelf returns the project's .cline/skills. Outside a project there is none.
func ProjectShelf(env platform.Env) (Shelf, bool) {
	root, ok := env.ProjectRoot()
	return projectShelf(env, root), ok
}

func projectShelf(env platform.Env, root string) Shelf {
	return Shelf{Dir: filepath.Join(root, ProjectDir), Scope: platform.ScopeProject, Root: root, env: env}
}

// GlobalShelf returns the person's own skills folder.
func GlobalShelf(env platform.Env) Shelf {
	return Shelf{Dir: env.GlobalSkillsDir(), Scope: platform.ScopeGlobal, env: env}
}

// ShelfAt returns the shelf that a skills folder is, if it is one.
func ShelfAt(env platform.Env, dir string) (Shelf, bool) {
	if project, ok := ProjectShelf(env); ok && platform.SameFile(project.Dir, dir) {
		return project, true
	}
	global := GlobalShelf(env)
	return global, platform.SameFile(global.Dir, dir)
}

// LockPath returns the shelf's lock file.
func (s Shelf) LockPath() string { return lockPath(s.Dir) }

// Folder returns the folder of the skill with this name.
func (s Shelf) Folder(name string) string { return filepath.Join(s.Dir, name) }

// Pins returns the pins by the names of their folders.
func (s Shelf) Pins() (map[string]Pin, error) {
	pins, err := readLock(s.LockPath())
	return pins.Skills, err
}

// Command returns a skill command for this shelf, ready to paste.
func (s Shelf) Command(words ...string) string {
	if s.Scope == platform.ScopeGlobal {
		words = append(words, "--global")
	}
	return "clinectl skill " + diag.Shell(words...)
}

// Forget plans to drop a skill's pin, if it has one.
func (s Shelf) Forget(name string) []store.Change {
	return []store.Change{
		s.editReceipts(func(receipts map[string]Fingerprint) { delete(receipts, s.Folder(name)) }),
		editLock(s.LockPath(), func(pins map[string]Pin) { delete(pins, name) }),
	}
}

// Rename plans to move a skill's pin, if it has one, to another name. Readdress is what the rename does to its files.
func (s Shelf) Rename(from, to string, readdress func([]byte) []byte) ([]store.Change, error) {
	pins, err := s.Pins()
	if _, taken := pins[to]; taken && from != to {
		return nil, diag.Refuse("%s pins another skill as %q; nothing was changed", s.LockPath(), to).WithHint("choose another name")
	}
	if _, pinned := pins[from]; pinned {
		err = s.checkPinSurvives(from, to, readdress)
	}
	return []store.Change{
		s.editReceipts(func(receipts map[string]Fingerprint) { renameKey(receipts, s.Folder(from), s.Folder(to)) }),
		editLock(s.LockPath(), func(pins map[string]Pin) { renameKey(pins, from, to) }),
	}, err
}

// checkPinSurvives refuses a rename after which the hash would not hold: it sets aside only the paths of the skill's own folder.
func (s Shelf) checkPinSurvives(from, to string, readdress func([]byte) []byte) error {
	tree, err := readInstalled(s.Folder(from))
	if err != nil {
		return store.ReadError(s.Folder(from), err)
	}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		data := tree[name].Data
		file := filepath.Join(s.Folder(from), name)
		const unpin = "make the skill your own by deleting its entry from "
		switch {
		case !bytes.Equal(readdress(data), skills.Readdress(data, s.Folder(from), to)):
			return diag.Refuse("%s refers to its folder through a link, and changing that path would break the pin; nothing was changed",
				file).
				WithHint("keep the name, or %s", unpin+s.LockPath())
		case from != to && !bytes.Equal(data, skills.Readdress(data, s.Folder(to), from)):
			return diag.Refuse("%s refers to another skill named %q, so that name would break the pin; nothing was changed", file, to).
				WithHint("choose another name, or %s", unpin+s.LockPath())
		}
	}
	return nil
}

func renameKey[V any](values map[string]V, from, to string) {
	if value, ok := values[from]; ok {
		delete(values, from)
		values[to] = value
	}
}

// location returns a source as the lock file holds it. A folder is given from the project root if
// it is inside the project or was named by a relative path, so that it holds in a teammate's clone.
func (s Shelf) location(source Source) string {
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
func (s Shelf) source(pin Pin, ref string) Source {
	source := Source{Location: pin.Source, Ref: ref, Path: "."}
	if isLocal(pin.Source) && !filepath.IsAbs(pin.Source) {
		source.Location = filepath.Join(s.Root, pin.Source)
		source.relative = true
	}
	return source
}

const receiptsVersion = 1

// receipts is this machine's record of what clinectl put in each folder. After a pull has moved a
// pin, it alone tells an untouched old copy from an edited one.
type receipts struct {
	Version   int                    `json:"version"`
	Installed map[string]Fingerprint `json:"installed"`
}

func (s Shelf) receiptsPath() string { return filepath.Join(s.env.StateDir(), "skills.json") }

func (s Shelf) readReceipts() (map[string]Fingerprint, error) {
	data, err := platform.ReadFile(s.receiptsPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.ReadError(s.receiptsPath(), err)
	}
	return s.parseReceipts(data)
}

func (s Shelf) parseReceipts(data []byte) (map[string]Fingerprint, error) {
	if err := fileversion.Check(s.receiptsPath(), data, receiptsVersion); err != nil {
		return nil, err
	}
	parsed := receipts{Version: receiptsVersion}
	if data != nil && json.Unmarshal(bom.Trim(data), &parsed) != nil || parsed.Version != receiptsVersion {
		return nil, diag.Fail("%s, the record of the installed skills, is damaged", s.receiptsPath()).
			WithHint("delete that file; skills that are out of date then count as edited")
	}
	if parsed.Installed == nil {
		return map[string]Fingerprint{}, nil
	}
	return parsed.Installed, nil
}

func (s Shelf) editReceipts(edit func(map[string]Fingerprint)) store.Change {
	return store.EditState(s.receiptsPath(), func(old []byte) ([]byte, error) {
		installed, err := s.parseReceipts(old)
		if err != nil {
			return nil, err
		}
		before := maps.Clone(installed)
		edit(installed)
		if maps.Equal(before, installed) {
			return old, nil
		}
		// A line for each field lets undo take one skill's receipt back among later ones.
		data, err := json.MarshalIndent(receipts{receiptsVersion, installed}, "", "  ")
		return append(data, '\n'), err
	})
}

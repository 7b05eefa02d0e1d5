package skillsrc

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
)

// snapshot is a source at one moment: a commit, or a folder's files as they are.
type snapshot struct {
	source Source
	commit string
	files  map[string]entry // by slash-separated path; no folders
	read   func(files []entry) ([][]byte, error)
}

// entry is a file that has not been read yet.
type entry struct {
	mode fs.FileMode // 0644, 0755, a link, or irregular: a submodule, pipe or device
	size int64
	id   string // a git object, or a path on disk

	ignored bool // by the git repository that a local folder lies in
}

const packagesFolder = "node_modules"

// isLitter reports whether a path is, or is inside, something that file managers, interpreters and
// package managers leave behind. It is neither installed nor counted as an edit.
func isLitter(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == ".DS_Store" || part == "Thumbs.db" || part == "__pycache__" || part == packagesFolder {
			return true
		}
	}
	return false
}

func folderSnapshot(source Source) (snapshot, error) {
	root, err := filepath.EvalSymlinks(source.Location)
	if err != nil {
		return snapshot{}, store.ReadError(source.Location, err)
	}
	files := map[string]entry{}
	err = filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return store.ReadError(name, err)
		case name != root && (info.Name() == ".git" || info.Name() == packagesFolder):
			if info.IsDir() {
				return filepath.SkipDir
			}
		case !info.IsDir():
			relative, err := filepath.Rel(root, name)
			files[filepath.ToSlash(relative)] = entry{mode: portableMode(info.Mode()), size: info.Size(), id: name}
			return err
		}
		return nil
	})
	return snapshot{source: source, files: files, read: readFromDisk}, err
}

// portableMode keeps what git keeps.
func portableMode(mode fs.FileMode) fs.FileMode {
	switch {
	case mode.Type() == fs.ModeSymlink:
		return fs.ModeSymlink
	case !mode.IsRegular():
		return fs.ModeIrregular
	case mode&0o100 != 0:
		return 0o755
	}
	return 0o644
}

func readFromDisk(files []entry) ([][]byte, error) {
	contents := make([][]byte, len(files))
	for i, file := range files {
		var err error
		if file.mode == fs.ModeSymlink {
			var target string
			target, err = os.Readlink(file.id)
			contents[i] = []byte(filepath.ToSlash(target))
		} else {
			contents[i], err = os.ReadFile(file.id)
		}
		if err != nil {
			return nil, store.ReadError(file.id, err)
		}
	}
	return contents, nil
}

// under returns the files below a folder, by their path from it.
func (s snapshot) under(folder string) map[string]entry {
	if folder == "." {
		return s.files
	}
	files := map[string]entry{}
	for name, file := range s.files {
		if rest, ok := strings.CutPrefix(name, folder+"/"); ok {
			files[rest] = file
		}
	}
	return files
}

// tree reads the skill in a folder of the source, and refuses one that could reach outside that folder.
func (s snapshot) tree(folder string) (store.Tree, error) {
	where := s.describe(folder)
	files := s.under(folder)
	// What git ignores, such as a .env, is no part of a skill, unless git ignores the skill as a whole.
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return isLitter(name) || files[name].ignored && !files[host.SkillFileName].ignored
	})
	wanted := make([]entry, len(names))
	size := int64(0)
	for i, name := range names {
		if err := checkEntry(name, files[name]); err != nil {
			return nil, refuseSkill(where, err)
		}
		wanted[i] = files[name]
		size += files[name].size
	}
	switch main, ok := files[host.SkillFileName]; {
	case !ok:
		return nil, diag.Refuse("there is no %s in %s", host.SkillFileName, where).
			WithHint("see what the source offers with: clinectl skill add %s --list", diag.Shell(s.source.String()))
	case main.size > diag.MaxFileSize:
		return nil, diag.Fail("cannot install %s in %s: %w", host.SkillFileName, where, platform.ErrTooLarge)
	case size > store.MaxTreeSize:
		return nil, diag.Fail("cannot install %s: it is over the limit of %d MiB", where, store.MaxTreeSize>>20)
	}
	contents, err := s.read(wanted)
	if err != nil {
		return nil, err
	}
	tree := store.Tree{}
	for i, name := range names {
		tree[name] = (store.Node{Mode: wanted[i].mode, Data: contents[i]})
		if wanted[i].mode == fs.ModeSymlink &&
			!linkStaysInside(name, string(contents[i])) {
			return nil, refuseSkill(where, fmt.Errorf("the link %s, to %s, can lead outside the skill's folder", name, contents[i]))
		}
	}
	return tree, nil
}

func refuseSkill(where string, cause error) error {
	return diag.Refuse("cannot install %s: %w; nothing was changed", where, cause).
		WithHint("ask its author to put a plain file there, or install a corrected copy from a local folder")
}

func (s snapshot) describe(folder string) string {
	return describe(s.source.String(), folder, s.source.Ref, s.commit)
}

func checkEntry(name string, file entry) error {
	// A planted .git would give its configuration, and so its commands, to any git run in that folder.
	isGitDir := func(part string) bool { return strings.EqualFold(strings.TrimRight(part, ". "), ".git") }
	switch {
	case !isInside(name):
		return fmt.Errorf("the path %q can lead outside the skill's folder", name)
	case slices.ContainsFunc(strings.Split(name, "/"), isGitDir):
		return fmt.Errorf("the path %q is inside a .git folder", name)
	case file.mode == fs.ModeIrregular:
		return fmt.Errorf("%s is a submodule or a special file", name)
	case name == host.SkillFileName && file.mode == fs.ModeSymlink:
		return fmt.Errorf("%s is a link", name)
	}
	return nil
}

// linkStaysInside allows ".." only at the start of a target. There it climbs real folders; after
// another link it could climb anywhere, however harmless the text looks.
func linkStaysInside(name, target string) bool {
	rest := target
	for strings.HasPrefix(rest, "../") || strings.HasPrefix(rest, "./") {
		_, rest, _ = strings.Cut(rest, "/")
	}
	climbsLater := rest != ".." && slices.Contains(strings.Split(rest, "/"), "..")
	return target != "" && !climbsLater && !path.IsAbs(target) && !strings.ContainsAny(target, `:\`) &&
		isInside(path.Join(path.Dir(name), target))
}

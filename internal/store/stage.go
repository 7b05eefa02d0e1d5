package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const stagePrefix = ".clinectl-"

// stage is a hidden folder in which a tree is built, and into which the one that it replaces is
// moved. Both lie two levels down, where Cline's scan does not reach.
type stage string

func (s stage) fresh() string { return filepath.Join(string(s), "new") }
func (s stage) old() string   { return filepath.Join(string(s), "old") }

// label names the folder that is being replaced. Its writer keeps it locked, which tells a stage in use from an abandoned one.
func (s stage) label() string { return filepath.Join(string(s), "name") }

// replaceTree swaps in a whole folder, or removes it if tree is nil.
func replaceTree(root string, tree Tree) error {
	dir, err := os.MkdirTemp(filepath.Dir(root), stagePrefix)
	if err != nil {
		return err
	}
	staged := stage(dir)
	defer staged.clear()
	// Errors here are let pass, so that a folder can be removed from a full disk.
	_ = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
	if label, err := os.OpenFile(staged.label(), os.O_RDWR|os.O_CREATE, 0o600); err == nil {
		defer label.Close()
		tryLockFile(label)
		_, _ = label.WriteString(filepath.Base(root))
	}
	if err := writeTree(staged.fresh(), tree); err != nil {
		return err
	}
	if err := rename(root, staged.old()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if tree == nil {
		return nil
	}
	return rename(staged.fresh(), root)
}

func (s stage) inUse() bool {
	label, err := os.OpenFile(s.label(), os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer label.Close()
	return !tryLockFile(label)
}

// clear deletes the stage. If it was left between its two renames, the old folder is put back
// first; where that cannot be done the stage stays, since it may hold the only copy.
func (s stage) clear() {
	if exists(s.fresh()) && exists(s.old()) {
		name, _ := os.ReadFile(s.label())
		root := filepath.Join(filepath.Dir(string(s)), filepath.Base(string(name)))
		if exists(root) || rename(s.old(), root) != nil {
			return
		}
	}
	removeAll(string(s))
}

// removeAll also removes what lies in read-only folders. What stays is a stray for the next write.
func removeAll(root string) {
	if os.RemoveAll(root) == nil {
		return
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) //nolint:gosec // a folder needs its x
		}
		return nil
	})
	_ = os.RemoveAll(root)
}

// exists is true of a dangling link too.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// scope is what one round watches. Only folders are watched: a watch on a file dies with the first atomic save.
// They are watched by their real paths, as the system reports a folder under one name only.
type scope struct {
	watcher *fsnotify.Watcher
	files   map[string]bool // paths whose own events matter
	trees   map[string]bool // folders in which every event matters
	skip    func(string) bool
}

func (s *scope) add(targets Targets) error {
	s.skip = targets.Skip
	for _, file := range targets.Files {
		if _, err := s.addFile(file); err != nil {
			return err
		}
	}
	for _, tree := range targets.Trees {
		if err := s.addRoot(tree); err != nil {
			return err
		}
	}
	return nil
}

// addFile watches for path to come, change or go. It returns where path leads, or "" if it is missing.
func (s *scope) addFile(path string) (target string, err error) {
	parent := filepath.Dir(path)
	if parent == path {
		return path, nil
	}
	// The parent may be missing, or be removed later.
	parent, err = s.addFile(parent)
	if parent == "" || err != nil {
		return "", err
	}
	path = filepath.Join(parent, filepath.Base(path))
	if err := s.addEntry(path); err != nil {
		return "", err
	}
	target, _ = filepath.EvalSymlinks(path) // empty for a path that leads nowhere
	if target == "" {
		return "", nil
	}
	return target, s.addEntry(target)
}

func (s *scope) addEntry(path string) error {
	if s.files[path] {
		return nil
	}
	s.files[path] = true
	return s.addFolder(filepath.Dir(path))
}

func (s *scope) addRoot(path string) error {
	target, err := s.addFile(path)
	if target == "" || err != nil {
		return err
	}
	return s.addTree(target)
}

func (s *scope) addTree(dir string) error {
	if info, err := os.Stat(dir); s.trees[dir] || err != nil || !info.IsDir() {
		return nil //nolint:nilerr // What is gone or is no folder has nothing below it.
	}
	s.trees[dir] = true
	// Watch first, then list: a folder made in between is seen either way.
	err := s.addFolder(dir)
	entries, _ := os.ReadDir(dir) // the job reports what cannot be read
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case err != nil || s.skips(path):
		case entry.IsDir():
			err = s.addTree(path)
		case entry.Type() == fs.ModeSymlink:
			err = s.addRoot(path)
		}
	}
	return err
}

func (s *scope) addFolder(dir string) error {
	err := s.watcher.Add(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}

func (s *scope) skips(path string) bool {
	name := filepath.Base(path)
	return name == ".git" || name == "node_modules" || s.skip != nil && s.skip(path)
}

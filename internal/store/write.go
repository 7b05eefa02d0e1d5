package store

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"clinectl/platform"
)

// Checkpoint, if set, is called on both sides of every rename and deletion. Only tests set it, to die there.
var Checkpoint func()

func rename(from, to string) error { return switchOver(func() error { return os.Rename(from, to) }) }

func remove(path string) error { return switchOver(func() error { return os.Remove(path) }) }

// switchOver runs one of the atomic operations that take the disk from one state to the next.
func switchOver(operation func() error) error {
	if Checkpoint != nil {
		Checkpoint()
		defer Checkpoint()
	}
	return platform.RetryWhileBusy(operation)
}

func (st step) commit() error {
	if st.After != nil || st.Kind == kindMove {
		if err := os.MkdirAll(filepath.Dir(cmp.Or(st.To, st.Path)), st.Kind.dirMode()); err != nil {
			return err
		}
	}
	var err error
	switch {
	case st.Kind == kindMove:
		err = rename(st.Path, st.To)
	case st.Kind == kindTree:
		err = replaceTree(st.Path, st.After)
	case st.After == nil:
		err = remove(followLinks(st.Path))
	default:
		err = replaceFile(followLinks(st.Path), st.After["."], true)
	}
	return err
}

func (k kind) dirMode() fs.FileMode {
	if k == kindState || k == kindSecret {
		return 0o700
	}
	return 0o755
}

// pruneEmptyParents removes the folders that an undone step had created, if nothing else uses them.
func (st step) pruneEmptyParents() {
	for dir := filepath.Dir(st.Path); st.PruneUpTo != "" && strings.HasPrefix(dir, st.PruneUpTo); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) != nil {
			return
		}
	}
}

// followLinks returns the file that path leads to, even one that does not exist yet, so that a link stays a link.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path)) // it exists: the link was just read in it
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

// replaceFile writes beside path and renames, so that the file is whole whenever the process dies.
// With durable it is also whole after a power cut.
func replaceFile(path string, node Node, durable bool) error {
	staged := path + stagedInfix + rand.Text()
	file, err := os.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, node.Mode.Perm())
	if err != nil {
		return err
	}
	// The umask narrows a new file only: an existing one keeps its mode and owner.
	if old, statErr := os.Stat(path); statErr == nil {
		keepOwner(file, old)
		err = file.Chmod(node.Mode.Perm())
	}
	if err == nil {
		_, err = file.Write(node.Data)
	}
	if err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = rename(staged, path)
	}
	if err != nil {
		_ = os.Remove(staged)
	}
	return err
}

// WriteCache replaces one of clinectl's own private files that may be lost. It takes no lock, and leaves no history.
func WriteCache(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return replaceFile(path, Node{Mode: 0o600, Data: data}, false)
}

// WriteProgram is WriteCache for a program, which may be running.
func WriteProgram(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // it lets a running program be moved, but not replaced
		_ = os.Rename(path, path+".old")
	}
	return replaceFile(path, Node{Mode: 0o700, Data: data}, true)
}

package platform

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"clinectl/internal/diag"
)

// Why ReadFile refuses a file.
var (
	ErrTooLarge   = fmt.Errorf("it is over the limit of %d MiB", diag.MaxFileSize>>20)
	ErrNotRegular = errors.New("it is not a regular file")
)

// ReadFile reads a regular file of at most diag.MaxFileSize bytes. Its errors are *fs.PathError.
func ReadFile(name string) ([]byte, error) {
	// Opening a named pipe would block, so look first.
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrNotRegular}
	case info.Size() > diag.MaxFileSize:
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrTooLarge}
	}
	var file *os.File
	if err := RetryWhileBusy(func() (err error) { file, err = os.Open(name); return err }); err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: Cause(err)}
	}
	defer file.Close()
	return readLimited(name, file, int(info.Size()))
}

// ReadAll reads a stream under the same limit as ReadFile. Name is for errors.
func ReadAll(name string, r io.Reader) ([]byte, error) { return readLimited(name, r, 0) }

func readLimited(name string, r io.Reader, sizeHint int) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, sizeHint+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(r, diag.MaxFileSize+1)); err != nil {
		return nil, err
	}
	if data.Len() > diag.MaxFileSize {
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrTooLarge}
	}
	return data.Bytes(), nil
}

// Cause returns err without the operation and path that a file error repeats.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

// Exists reports whether name is a file or folder, following links.
func Exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// SameFile reports whether two names lead to one file or folder.
func SameFile(a, b string) bool {
	if a == b {
		return true
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// LeadsOutside reports whether path, which lies below root by its name, passes through a link that leaves root or leads
// nowhere. A repository can commit such a link to turn a command on the person's other files.
func LeadsOutside(root, path string) bool {
	for _, err := os.Lstat(path); err != nil && len(path) > len(root); _, err = os.Lstat(path) {
		path = filepath.Dir(path)
	}
	realRoot, rootErr := filepath.EvalSymlinks(root)
	target, err := filepath.EvalSymlinks(path)
	if rootErr != nil || err != nil {
		return rootErr == nil
	}
	relative, err := filepath.Rel(realRoot, target)
	return err != nil || !filepath.IsLocal(relative)
}

package proxy

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clinectl/internal/store"
)

// The bounds of the folder of long results, which all proxies share. The newest file always stays.
const (
	maxResultFiles = 200
	maxResultBytes = 64 << 20
	maxResultAge   = 24 * time.Hour
)

// resultFiles keeps the long results of one proxy, in files that only the user can read.
type resultFiles struct {
	dir    string
	prefix string // starts the names of this proxy's files
}

func newResultFiles(stateDir string) *resultFiles {
	return &resultFiles{dir: filepath.Join(stateDir, "results"), prefix: randomName() + "-"}
}

func randomName() string {
	const length = 8
	return strings.ToLower(rand.Text()[:length])
}

func (f *resultFiles) save(text string) (path string, err error) {
	name := f.prefix + randomName() + ".txt"
	path = filepath.Join(f.dir, name)
	if err := store.WriteCache(path, []byte(text)); err != nil {
		return "", err
	}
	f.prune(name)
	return path, nil
}

// prune holds the folder to its bounds, and so also removes what a killed proxy has left.
func (f *resultFiles) prune(spared string) {
	var bytes int64
	for i, file := range f.newestFirst() {
		bytes += file.Size()
		isOld := time.Since(file.ModTime()) > maxResultAge
		if file.Name() != spared && (i >= maxResultFiles || bytes > maxResultBytes || isOld) {
			_ = os.Remove(filepath.Join(f.dir, file.Name())) // Another proxy may have been first.
		}
	}
}

// close removes this proxy's files. A nil resultFiles has none.
func (f *resultFiles) close() {
	if f == nil {
		return
	}
	for _, file := range f.newestFirst() {
		if strings.HasPrefix(file.Name(), f.prefix) {
			_ = os.Remove(filepath.Join(f.dir, file.Name())) // What stays is pruned later.
		}
	}
	f.prune("")
}

func (f *resultFiles) newestFirst() []fs.FileInfo {
	entries, _ := os.ReadDir(f.dir) // There is no folder before the first long result.
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}

// Package watch runs a job again whenever the files that it reads change.
package watch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"clinectl/internal/diag"
)

const (
	quiet   = 100 * time.Millisecond // an editor's save is several events
	maxWait = 2 * time.Second        // a file that never stops changing must not hold the job back
)

// Targets says what to watch. Paths are absolute, and need not exist yet.
type Targets struct {
	Files []string // single files; a folder here stands for its coming and going alone
	Trees []string // folders with all below them, except .git and node_modules
	// Skip leaves out a file or folder below a tree. It may be nil.
	Skip func(path string) bool
}

// Run calls job at once and after each change, until job fails or ctx ends; the latter is no error.
// It asks for the targets before each call, so they may change. A change during a call is not missed.
func Run(ctx context.Context, targets func() Targets, job func() error) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return failure(err)
	}
	defer watcher.Close()
	for {
		watched := &scope{watcher: watcher, files: map[string]bool{}, trees: map[string]bool{}}
		if err := watched.add(targets()); err != nil {
			return failure(err)
		}
		if err := job(); err != nil && ctx.Err() == nil {
			return err
		}
		if err := watched.wait(ctx); err != nil || ctx.Err() != nil {
			return err
		}
	}
}

func failure(err error) error {
	return diag.Fail("cannot watch for changes: %w", err).
		WithHint("watch a smaller folder, or raise the system's limit (on Linux fs.inotify.max_user_watches and max_user_instances)")
}

// wait returns once a change has settled, or ctx has ended.
func (s *scope) wait(ctx context.Context) error {
	var settled, overdue <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-settled:
			return nil
		case <-overdue:
			return nil
		case err := <-s.watcher.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) && !errors.Is(err, fs.ErrNotExist) {
				return failure(err)
			}
		case event := <-s.watcher.Events:
			if !s.matters(event) {
				continue
			}
		}
		settled = time.After(quiet)
		if overdue == nil {
			overdue = time.After(maxWait)
		}
	}
}

func (s *scope) matters(event fsnotify.Event) bool {
	path := filepath.Clean(event.Name)
	// Indexers and backup tools touch attributes all the time.
	if event.Op == fsnotify.Chmod {
		return false
	}
	return s.files[path] || s.trees[filepath.Dir(path)] && !s.skips(path) && !isOwnOutput(path)
}

// isOwnOutput keeps "--watch > log" from waking itself for ever.
func isOwnOutput(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
			return true
		}
	}
	return false
}

package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"clinectl/internal/testutil"
)

// follow watches targets with a job that reads one file. Its result waits until the job has read a given text.
func follow(t *testing.T, targets Targets, file string) (await func(text string)) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	read := make(chan string, 1000)
	done := make(chan error)
	go func() {
		done <- Run(ctx, func() Targets { return targets }, func() error {
			data, _ := os.ReadFile(file) // a missing file reads as ""
			read <- string(data)
			return nil
		})
	}()
	t.Cleanup(func() {
		cancel()
		if err := <-done; err != nil {
			t.Errorf("Run: %v", err)
		}
	})
	return func(text string) {
		t.Helper()
		for timeout := time.After(time.Minute); ; {
			select {
			case got := <-read:
				if got == text {
					return
				}
			case <-timeout:
				t.Fatalf("the job never read %q", text)
			}
		}
	}
}

// save writes as an editor does: to another name, then renamed.
func save(t *testing.T, file, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file+"~", []byte(text), 0o644),
		os.Rename(file+"~", file)); err != nil {
		t.Fatal(err)
	}
}

func TestAWatchOutlivesAtomicSavesAndMissingFolders(t *testing.T) {
	for _, kind := range []string{"file", "tree"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			root := filepath.Join(t.TempDir(), "not", "yet")
			file := filepath.Join(root, "new", "deep", "SKILL.md")
			await := follow(t, map[string]Targets{"file": {Files: []string{file}}, "tree": {Trees: []string{root}}}[kind], file)
			await("")
			for _, text := range []string{"one", "two", "three"} {
				save(t, file, text)
				await(text)
			}
			if err := os.RemoveAll(filepath.Dir(root)); err != nil {
				t.Fatal(err)
			}
			await("")
			save(t, file, "again")
			await("again")
		})
	}
}

func TestALinkedFolderIsWatched(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	file := filepath.Join(t.TempDir(), "SKILL.md")
	testutil.Symlink(t, filepath.Dir(file), filepath.Join(root, "linked"))
	testutil.Symlink(t, root, filepath.Join(root, "loop"))
	await := follow(t, Targets{Trees: []string{root}}, file)
	await("")
	save(t, file, "one")
	await("one")
}

func TestUnrelatedEventsDoNotMatter(t *testing.T) {
	root := filepath.FromSlash("/project/skills")
	s := scope{trees: map[string]bool{root: true}, skip: func(path string) bool { return filepath.Base(path) == "ignored" }}
	for name, want := range map[string]bool{"new": true, "ignored": false, ".git": false, "node_modules": false, "../beside": false} {
		if got := s.matters(fsnotify.Event{Name: filepath.Join(root, name), Op: fsnotify.Create}); got != want {
			t.Errorf("%s matters: %v", name, got)
		}
	}
}

package route

import (
	"context"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"clinectl/internal/mcp"
)

const (
	watchPause = 400 * time.Millisecond
	// looksAfterChange is how often a change is followed up, since a task's folder comes a moment
	// before its record, and a file may be seen half written.
	looksAfterChange = 3
)

// watch keeps the editor's tools up to date between calls. It polls, because every window runs
// it for every entry, and a system allows a user only a few watchers.
func (w *window) watch(ctx context.Context) {
	seen := map[string]time.Time{}
	looksLeft := 0
	for mcp.Pause(ctx, watchPause) {
		for _, path := range w.watchedPaths() {
			if written := writeTime(path); !written.Equal(seen[path]) {
				seen[path] = written
				looksLeft = looksAfterChange
			}
		}
		if looksLeft == 0 {
			continue
		}
		w.refresh()
		looksLeft--
		if looksLeft == 0 { // This process may now be idle for days, beside dozens like it.
			debug.FreeOSMemory()
		}
	}
}

func (w *window) watchedPaths() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	paths := []string{w.locator.companion.Path(), recordsDir(w.env)}
	for _, root := range w.view.place.roots {
		paths = append(paths, filepath.Join(root, ".cline", "mcp.json"))
	}
	if w.locator.hasCompanion {
		return paths
	}
	return append(paths, w.standIn.Sessions)
}

// writeTime returns the zero time for a file that is missing.
func writeTime(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

package companion

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"clinectl/internal/mcp"
	"clinectl/internal/proc"
	"clinectl/platform"
)

const (
	fileVersion = 1
	// activationTime is how long after its start a window's companion may still write its first file.
	activationTime = 30 * time.Second
	// longestWait is what a window without the companion loses, if another editor has it.
	longestWait = 5 * time.Second
	// clockSlack covers file systems that round a file's time down.
	clockSlack = 2 * time.Second
	// leftOverAge is when a file is deleted. A running companion writes its own every minute.
	leftOverAge = 24 * time.Hour
)

// Window reads what the companion says about one window of an editor.
type Window struct {
	path    string
	started time.Time // zero if it is not known

	folders []string
	known   bool
}

// WindowOf returns the window whose extensions run in this process.
func WindowOf(env platform.Env, process int) *Window {
	started, _ := proc.StartTime(process)
	return &Window{path: filepath.Join(Dir(env), strconv.Itoa(process)+".json"), started: started}
}

// Path returns the file that changes when the window's folders do.
func (w *Window) Path() string { return w.path }

// Folders returns the window's folders, and false if no companion has named them.
// A window without a folder has none. While the file cannot be read, the last answer holds.
func (w *Window) Folders() (folders []string, known bool) {
	info, err := os.Stat(w.path)
	// A file from before the process started is that of a crashed window with the same process id.
	if err != nil || w.started.IsZero() || info.ModTime().Before(w.started.Add(-clockSlack)) {
		return w.folders, w.known
	}
	var file struct {
		Version int      `json:"version"`
		Folders []string `json:"folders"`
	}
	data, _ := platform.ReadFile(w.path)
	if json.Unmarshal(data, &file) == nil && file.Version == fileVersion {
		w.folders = file.Folders
		w.known = true
	}
	return w.folders, w.known
}

// Await gives the companion of a window that has just opened time to write its file,
// since an editor activates it and Cline in no fixed order.
func (w *Window) Await(ctx context.Context) {
	if !platform.Exists(filepath.Dir(w.path)) {
		return
	}
	w.removeLeftOvers()
	ctx, cancel := context.WithTimeout(ctx, min(longestWait, activationTime-time.Since(w.started)))
	defer cancel()
	for {
		if _, known := w.Folders(); known || !mcp.Pause(ctx, 50*time.Millisecond) {
			return
		}
	}
}

func (w *Window) removeLeftOvers() {
	dir := filepath.Dir(w.path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, err := entry.Info()
		if err != nil || path == w.path || !strings.HasSuffix(path, ".json") {
			continue
		}
		if time.Since(info.ModTime()) > leftOverAge {
			_ = os.Remove(path)
		}
	}
}

// Package tasks reads the records that Cline keeps of its tasks. Their format is not documented, so what does not fit is skipped.
package tasks

import (
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/platform"
)

// Task is the head of a task's record.
type Task struct {
	Process int // of the editor's window, or of the CLI or its hub
	Project string
	Running bool
	Written time.Time

	inEditor bool
}

// Watcher finds the tasks of one process. It reads each record again only when that has changed.
type Watcher struct {
	Dir     string
	Process int

	known   map[string]Task
	waiting map[string]unanswered
}

// Newest returns the task of the process whose record was written last.
func (w *Watcher) Newest() (newest Task, found bool) {
	for _, task := range w.all() {
		if task.Process == w.Process && task.Written.After(newest.Written) {
			newest = task
			found = true
		}
	}
	return newest, found
}

// all yields the tasks of every process that name a project, with their ids.
func (w *Watcher) all() iter.Seq2[string, Task] {
	if w.known == nil {
		w.known = map[string]Task{}
	}
	return func(yield func(string, Task) bool) {
		entries, _ := os.ReadDir(w.Dir)
		for _, entry := range entries {
			path := recordPath(w.Dir, entry.Name(), ".json")
			info, err := os.Stat(path)
			if err != nil {
				continue
			}
			task := w.known[path]
			if !task.Written.Equal(info.ModTime()) || task.Project == "" { // it may have been half written
				task = readTask(path)
				task.Written = info.ModTime()
				w.known[path] = task
			}
			if task.Project != "" && !yield(entry.Name(), task) {
				return
			}
		}
	}
}

func recordPath(dir, id, extension string) string { return filepath.Join(dir, id, id+extension) }

func readTask(path string) Task {
	data, _ := platform.ReadFile(path)
	if !json.Valid(data) { // gjson's check recurses without a limit
		return Task{}
	}
	fields := gjson.GetManyBytes(data, "pid", "workspace_root", "status", "source")
	return Task{
		Process: int(fields[0].Int()), Project: strings.Clone(fields[1].Str),
		Running: fields[2].Str == "running", inEditor: fields[3].Str == "vscode",
	}
}

package route

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"clinectl/internal/store"
	"clinectl/platform"
)

const (
	taskRecordVersion = 1
	// taskRecordLife is how long a task may pause and still find its record.
	taskRecordLife = 14 * 24 * time.Hour
)

// taskRecord is what the next process that serves a task needs to know. Cline ends the plugin when
// a task pauses, and starts it again at the next call. If the record is lost, a call may fail,
// but it cannot reach another tool: the plugin passes each call on by name.
type taskRecord struct {
	Version int      `json:"version"`
	Tools   []string `json:"tools"`            // in the order in which they were registered
	Called  []string `json:"called,omitempty"` // the servers that have had a call

	path string
}

// loadTaskRecord returns an empty record for a new task. A task that is resumed in another process
// of Cline counts as new, because Cline then takes its tools afresh.
func loadTaskRecord(env platform.Env, taskID, root string) taskRecord {
	path := taskRecordPath(env, taskID, root)
	record, found := readTaskRecord(path)
	if !found {
		// The first released plugin does not name its task, and is replaced while that task runs.
		unnamed, _ := readTaskRecord(taskRecordPath(env, "", root))
		record = taskRecord{Tools: unnamed.Tools}
		removeOldTaskRecords(filepath.Dir(path))
	}
	record.path = path
	return record
}

func taskRecordPath(env platform.Env, taskID, root string) string {
	key := sha256.Sum256(fmt.Appendf(nil, "%d %q %q", os.Getppid(), taskID, root))
	return filepath.Join(env.StateDir(), "tasks", fmt.Sprintf("%x.json", key[:16]))
}

func readTaskRecord(path string) (taskRecord, bool) {
	var record taskRecord
	data, err := platform.ReadFile(path)
	if err != nil || json.Unmarshal(data, &record) != nil || record.Version != taskRecordVersion {
		return taskRecord{}, false
	}
	return record, true
}

// save ignores a failure, since the task can do without its record.
func (r taskRecord) save() {
	r.Version = taskRecordVersion
	if data, err := json.Marshal(r); err == nil && r.path != "" {
		_ = store.WriteCache(r.path, data)
	}
}

func removeOldTaskRecords(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > taskRecordLife {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

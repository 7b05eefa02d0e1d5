package tasks

import (
	"encoding/json"
	"os"
	"time"

	"clinectl/platform"
)

// longestSilence is how long a task may record nothing and still count as running. A task whose
// Cline has crashed says "running" for good.
const longestSilence = 2 * time.Hour

// AnyRunningSince reports whether one of the tasks in dir had begun by then and is still at work,
// or waits for an approval.
func AnyRunningSince(dir string, then time.Time) bool {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := recordPath(dir, entry.Name(), ".json")
		messages := recordPath(dir, entry.Name(), ".messages.json")
		if (wasWrittenLately(path) || wasWrittenLately(messages)) && isRunningSince(path, then) {
			return true
		}
	}
	return false
}

func wasWrittenLately(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) < longestSilence
}

func isRunningSince(path string, then time.Time) bool {
	var task struct {
		Status  string    `json:"status"`
		Started time.Time `json:"started_at"`
	}
	data, _ := platform.ReadFile(path)
	if json.Unmarshal(data, &task) != nil {
		return false
	}
	return (task.Status == "running" || task.Status == "pending") && !task.Started.After(then)
}

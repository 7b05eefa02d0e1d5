package tasks

import (
	"os"
	"slices"
	"time"
)

// RecentProjects returns the projects of the latest tasks in the sessions folder dir.
func RecentProjects(dir string) []string {
	const mostTasks = 20
	type record struct {
		path    string
		written time.Time
	}
	var records []record
	entries, _ := os.ReadDir(dir) // Without the folder there has been no task.
	for _, entry := range entries {
		path := recordPath(dir, entry.Name(), ".json")
		if info, err := os.Stat(path); err == nil {
			records = append(records, record{path, info.ModTime()})
		}
	}
	slices.SortFunc(records, func(a, b record) int { return b.written.Compare(a.written) })

	var projects []string
	for _, latest := range records[:min(len(records), mostTasks)] {
		project := readTask(latest.path).Project
		if project != "" && !slices.Contains(projects, project) {
			projects = append(projects, project)
		}
	}
	return projects
}

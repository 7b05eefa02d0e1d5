// Package scope makes Cline reach the servers in the repositories' records, which it does not read.
// The CLI gets them from a plugin. An editor gets a stand-in entry for each, which has tools only
// in the windows on its repository.
package scope

import (
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/platform"
)

// Project is a repository that has servers or switches of its own, at its last known place.
type Project struct {
	Root string
	live.File
}

// All returns the projects whose record can be read, and an error for each of the others.
func All(env platform.Env) (projects []Project, damaged []error) {
	repositories, damaged := repo.All(env)
	for _, repository := range repositories {
		if repository.Record.NeedsPlugin() {
			projects = append(projects, Project{Root: repository.Root, File: live.ViewOf(repository)})
		}
	}
	return projects, damaged
}

// Holding returns the roots of the projects that have a server of this name.
func Holding(projects []Project, name string) (roots []string) {
	for _, p := range projects {
		if _, found := p.Whole.Lookup(name); found {
			roots = append(roots, p.Root)
		}
	}
	return roots
}

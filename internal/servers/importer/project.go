package importer

import (
	"slices"

	"clinectl/platform"
)

// noteProject records the project for which a client keeps a server, if it keeps it for one alone.
func (e *entry) noteProject(name string) {
	folder := e.folder
	if folder == "" && e.isOfProject {
		folder, _ = e.env.ProjectRoot()
	}
	if folder == "" {
		return
	}
	if e.result.Projects == nil {
		e.result.Projects = map[string]string{}
	}
	e.result.Projects[name] = folder
}

// isProjectFile reports whether some client reads this file for the present project alone.
func isProjectFile(env platform.Env, path string) bool {
	root, inProject := env.ProjectRoot()
	if !inProject || path == "" {
		return false
	}
	return slices.ContainsFunc(others, func(client Client) bool {
		return slices.ContainsFunc(client.projectFiles(), func(name string) bool {
			return platform.SameFile(env.Join(root, name), path)
		})
	})
}

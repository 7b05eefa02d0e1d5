package lint

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/platform"
)

// projectPaths returns the places of the project's own files, whether they exist or not.
func (l Linter) projectPaths() ([]string, error) {
	root, ok := l.Env.ProjectRoot()
	if !ok {
		return nil, diag.Usage("the home folder is not a project").WithHint("name what to check, as in: clinectl lint ~/.cline/skills")
	}
	return l.placesIn(root), nil
}

func (l Linter) placesIn(folder string) []string {
	var paths []string
	for _, row := range fileKinds {
		if l.covers(row.kind) {
			for _, path := range row.inProject {
				paths = append(paths, l.Env.Join(folder, path))
			}
		}
	}
	return paths
}

// defaultPaths returns what is checked when no path is given, from the working folder.
func (l Linter) defaultPaths(ctx context.Context) ([]string, error) {
	paths, err := l.projectPaths()
	nested, _ := l.NestedPaths(ctx, 0)
	paths = append(slices.DeleteFunc(paths, isAbsent), nested...)
	for i, path := range paths {
		if relative, err := filepath.Rel(l.Env.Dir, path); err == nil {
			paths[i] = relative
		}
	}
	return paths, err
}

// isAbsent is false for a broken link and a closed folder, which are to be reported.
func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return err != nil && !os.IsPermission(err)
}

// thirdPartyFolders hold what others wrote, what a build made, or a test's input.
var thirdPartyFolders = []string{"node_modules", "vendor", "target", "venv", "site-packages", "__pycache__", "testdata"}

// isThirdParty spares a package that only has such a name.
func isThirdParty(dir string) bool {
	name := filepath.Base(dir)
	return slices.Contains(thirdPartyFolders, name) && (name == "testdata" || !platform.Exists(filepath.Join(dir, ".cline")))
}

// NestedPaths returns the skill folders and files of servers that the packages of a repository have, such as
// packages/api/.cline/skills. It reads at most limit folders, nearest first, or all if limit is 0.
func (l Linter) NestedPaths(ctx context.Context, limit int) (paths []string, complete bool) {
	root, ok := l.Env.ProjectRoot()
	if !ok || !platform.Exists(filepath.Join(root, ".git")) { // any folder counts as a project, but only a repository has packages
		return nil, true
	}
	isLeftOut := func(path string) bool { return isAbsent(path) || l.Config.Ignores(path) }
	queue := []string{root}
	for next := 0; next < len(queue) && ctx.Err() == nil; next++ {
		if next == limit && limit > 0 {
			return paths, false
		}
		folder := queue[next]
		entries, _ := os.ReadDir(folder) // a folder that is closed to this user is closed to Cline too
		if folder != root && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) {
			continue // a project of its own
		}
		if folder != root && slices.ContainsFunc(entries, mayBeClines) {
			paths = append(paths, slices.DeleteFunc(l.placesIn(folder), isLeftOut)...)
		}
		for _, entry := range entries {
			if !entry.IsDir() || isHiddenFolder(entry) || isThirdParty(filepath.Join(folder, entry.Name())) {
				continue
			}
			if child := filepath.Join(folder, entry.Name()); !l.Config.Ignores(child) {
				queue = append(queue, child)
			}
		}
	}
	return paths, true
}

// mayBeClines spares most folders the search for each of Cline's paths.
func mayBeClines(entry fs.DirEntry) bool {
	return isHiddenFolder(entry) || entry.Name() == "AGENTS.md" || entry.Name() == ".clinerules"
}

func isHiddenFolder(entry fs.DirEntry) bool {
	return entry.IsDir() && strings.HasPrefix(entry.Name(), ".")
}

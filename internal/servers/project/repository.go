package project

import (
	"path/filepath"
	"strings"

	"clinectl/platform"
)

// SameRepository reports whether two roots are one, or worktrees of one repository.
func SameRepository(a, b string) bool { return a == b || platform.SameFile(gitFolder(a), gitFolder(b)) }

func gitFolder(root string) string {
	own := filepath.Join(root, ".git")
	pointer, _ := platform.ReadFile(own) // outside a worktree it is a folder
	target, isWorktree := strings.CutPrefix(strings.TrimSpace(string(pointer)), "gitdir: ")
	if !isWorktree || filepath.Base(filepath.Dir(target)) != "worktrees" {
		return own
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(root, target)
	}
	return filepath.Dir(filepath.Dir(target))
}

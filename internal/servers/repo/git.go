package repo

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/platform"
)

// sharedGitDir returns the folder that a checkout shares with the repository's other worktrees, or
// "" if it has none that can be trusted. An archive from a stranger can hold a link or a pointer to
// the git folder of one of the person's repositories, so a worktree counts only if that repository
// lists it.
func sharedGitDir(root string) string {
	dotGit := filepath.Join(root, ".git")
	info, err := os.Lstat(dotGit)
	shared := ""
	switch {
	case err != nil:
	case info.IsDir():
		shared = dotGit
	case info.Mode().IsRegular():
		own := withoutLinks(readPointer(dotGit))
		if filepath.Base(filepath.Dir(own)) == "worktrees" && platform.SameFile(worktreeOf(own), root) {
			shared = filepath.Dir(filepath.Dir(own))
		}
	}
	if shared == "" {
		return ""
	}
	claims, err := os.Lstat(claimsPath(shared))
	if errors.Is(err, fs.ErrNotExist) || err == nil && claims.Mode().IsRegular() {
		return shared
	}
	return ""
}

// readPointer returns the path in one of git's one-line files, or "".
func readPointer(file string) string {
	data, _ := platform.ReadFile(file) // one that cannot be read points nowhere
	target := strings.TrimPrefix(strings.TrimSpace(string(data)), "gitdir: ")
	if target == "" || filepath.IsAbs(target) {
		return filepath.FromSlash(target)
	}
	return filepath.Join(filepath.Dir(file), target)
}

// worktreeOf returns the root of the worktree that a folder below .git/worktrees belongs to, or "".
func worktreeOf(dir string) string {
	dotGit := readPointer(filepath.Join(dir, "gitdir"))
	if dotGit == "" {
		return ""
	}
	return withoutLinks(filepath.Dir(dotGit))
}

// OtherCheckouts returns the roots of the repository's other worktrees.
func (id Identity) OtherCheckouts() []string {
	if id.place.GitDir == "" {
		return nil
	}
	roots := []string{id.place.Root}
	worktrees := filepath.Join(id.place.GitDir, "worktrees")
	entries, _ := os.ReadDir(worktrees) // most repositories have none
	for _, entry := range entries {
		roots = append(roots, worktreeOf(filepath.Join(worktrees, entry.Name())))
	}
	return slices.DeleteFunc(roots, func(root string) bool {
		return !platform.Exists(root) || platform.SameFile(root, id.Root)
	})
}

// claim is a line of the file in git's folder. There is one for each state folder that knows the
// repository, since a container and its host may both use one checkout.
type claim struct{ id, token string }

const claimsHeader = "# clinectl recognises this repository by this file. Do not share it.\n"

func claimsPath(gitDir string) string { return filepath.Join(gitDir, "clinectl-id") }

// readClaims returns the well-formed claims, newest first.
func readClaims(gitDir string) (claims []claim) {
	if gitDir == "" {
		return nil
	}
	const mostClaims = 100
	data, _ := platform.ReadFile(claimsPath(gitDir)) // without it, the repository is a new one
	for line := range strings.Lines(string(data)) {
		id, token, _ := strings.Cut(strings.TrimSpace(line), " ")
		if _, err := hex.DecodeString(id); err == nil && len(id) == idLength && token != "" {
			claims = append(claims, claim{id, token})
		}
	}
	slices.Reverse(claims)
	return claims[:min(len(claims), mostClaims)]
}

func (c claim) addTo(file []byte) []byte {
	line := []byte(c.id + " " + c.token + "\n")
	switch {
	case file == nil:
		return append([]byte(claimsHeader), line...)
	case bytes.Contains(file, line):
		return file
	}
	return slices.Concat(bytes.TrimRight(file, "\n"), []byte("\n"), line)
}

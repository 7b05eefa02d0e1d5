package repo

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"clinectl/internal/bom"
	"clinectl/internal/diag"
	"clinectl/internal/fileversion"
	"clinectl/internal/store"
	"clinectl/platform"
)

const placeVersion = 1

// place is the stored format of where a repository was last seen, and of how to recognise it.
// It is apart from the record, because undo must not take it back.
type place struct {
	Version int         `json:"version"`
	Root    string      `json:"root"`
	GitDir  string      `json:"gitDir,omitempty"` // the folder that its worktrees share
	Proof   string      `json:"proof,omitempty"`  // the digest of the token in GitDir
	Folder  fingerprint `json:"folder,omitzero"`  // for one without a GitDir
}

// fingerprint tells a folder from one that later gets its path. A zero field is unknown.
type fingerprint struct {
	Number  uint64 `json:"number,omitempty"`  // file systems give the number of a deleted folder out again
	Created int64  `json:"created,omitempty"` // in nanoseconds
}

// placeOf describes the checkout at root.
func placeOf(root string) place {
	gitDir := sharedGitDir(root)
	switch {
	case gitDir == "":
		return place{Root: root, Folder: fingerprintOf(root)}
	case filepath.Base(gitDir) == ".git":
		return place{Root: filepath.Dir(gitDir), GitDir: gitDir}
	}
	return place{Root: root, GitDir: gitDir}
}

// isOccupied reports whether the repository is still at this place.
func (p place) isOccupied() bool {
	if p.Proof == "" {
		return p.isFolder(p.Root, fingerprintOf(p.Root))
	}
	return slices.ContainsFunc(readClaims(p.GitDir), func(c claim) bool { return digest(c.token) == p.Proof })
}

// isFolder reports whether dir, which has this fingerprint, is the folder that was at this place.
func (p place) isFolder(dir string, now fingerprint) bool {
	if p.Folder == (fingerprint{}) || p.Folder.Created != now.Created {
		return false
	}
	hasSameNumber := p.Folder.Number == now.Number
	if now.Created == 0 {
		return hasSameNumber && platform.SameFile(p.Root, dir)
	}
	return hasSameNumber
}

// knownFolders returns the repositories that are recognised by their folder.
func knownFolders(env platform.Env) (known []Identity) {
	ids, _ := idsIn(placesDir(env)) // doctor reports what cannot be read
	for _, id := range ids {
		identity, _ := identityOf(env, id)
		if identity.place.Folder != (fingerprint{}) {
			known = append(known, identity)
		}
	}
	return known
}

func placesDir(env platform.Env) string { return filepath.Join(Dir(env), "places") }

func placePath(env platform.Env, id string) string { return filepath.Join(placesDir(env), id+".json") }

// readPlace returns the zero place for an id that is not known.
func readPlace(env platform.Env, id string) (place, error) {
	path := placePath(env, id)
	data, err := platform.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return place{}, nil
	}
	if err != nil {
		return place{}, store.ReadError(path, err)
	}
	if err := fileversion.Check(path, data, placeVersion); err != nil {
		return place{}, err
	}
	var read place
	err = json.Unmarshal(bom.Trim(data), &read)
	if err != nil || read.Version != placeVersion {
		return place{}, diag.Fail("%s, by which clinectl recognises a project, is damaged", path).
			WithHint("delete it, then get the project's servers back by running there: clinectl mcp sync --adopt")
	}
	return read, nil
}

func (p place) encode() []byte {
	p.Version = placeVersion
	data, _ := json.MarshalIndent(p, "", "  ") // strings and numbers always encode
	return append(data, '\n')
}

package repo

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"

	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
)

// Identity says which repository a checkout belongs to.
//
// A git repository proves who it is by a random token in git's own folder. The token moves with
// it, is shared by its worktrees, is not cloned, and cannot be guessed. Any other folder is known
// by the number and the time of creation that its file system gave it.
type Identity struct {
	ID   string // names its record and owns its secrets; it proves nothing
	Root string // of this checkout, with links resolved

	env   platform.Env
	place place  // where it is now
	token string // set while git's folder has yet to get it
	isNew bool
}

// ErrNone is the cause of the error in the home folder.
var ErrNone = errors.New("the home folder is not a project")

// Locate identifies the repository around the working folder. One that is not known yet gets an
// id that no other has had, which becomes its own with Register.
func Locate(env platform.Env) (Identity, error) {
	resolved := env
	resolved.Dir = withoutLinks(env.Dir)
	root, inProject := resolved.ProjectRoot()
	if !inProject {
		return Identity{}, diag.Refuse("%w", ErrNone).WithHint("change to the project's folder, or name it with -C")
	}
	id := Identity{Root: root, env: env, place: placeOf(root)}
	found, err := id.findByToken()
	if err != nil {
		return Identity{}, err
	}
	if found {
		return id, nil
	}
	id.isNew = !id.findByFolder()
	if id.isNew {
		id.ID = unusedID(env, id.place.Root)
	}
	if id.place.GitDir != "" {
		id.token = rand.Text()
		id.place.Proof = digest(id.token)
	}
	return id, nil
}

// Absent returns a new identity for a repository that was at root and is not there now.
// No folder can claim it, but the next one at that path is offered what it has.
func Absent(env platform.Env, root string) Identity {
	id := Identity{ID: numberedID(root, absentNumber), Root: root, env: env, isNew: true}
	id.place = place{Root: root}
	return id
}

// findByToken looks for a token of this machine's in git's folder.
func (id *Identity) findByToken() (found bool, err error) {
	for _, claim := range readClaims(id.place.GitDir) {
		known, err := readPlace(id.env, claim.id)
		if err != nil {
			return false, err
		}
		if known.Proof != digest(claim.token) {
			continue
		}
		isOriginal := platform.SameFile(known.GitDir, id.place.GitDir)
		if !isOriginal && known.isOccupied() {
			continue // this is a copy, and the repository itself is still where it was
		}
		id.ID = claim.id
		id.place.Proof = known.Proof
		id.settle(known, isOriginal)
		return true, nil
	}
	return false, nil
}

// findByFolder looks for the root among the known folders. Outside git, a folder belongs to the
// nearest known one above it, unless it has a team's file of its own.
func (id *Identity) findByFolder() (found bool) {
	known := knownFolders(id.env)
	isTop := platform.Exists(filepath.Join(id.Root, ".git")) || platform.Exists(filepath.Join(id.Root, TeamFileName))
	for dir := id.Root; len(known) > 0 && !platform.SameFile(dir, id.env.Home()); dir = filepath.Dir(dir) {
		here := fingerprintOf(dir)
		for _, candidate := range known {
			if !candidate.place.isFolder(dir, here) {
				continue
			}
			if dir != id.Root {
				id.Root = dir
				id.place = place{Root: dir, Folder: here}
			}
			id.ID = candidate.ID
			if id.place.GitDir == "" {
				id.settle(candidate.place, platform.SameFile(candidate.Root, dir))
			}
			return true
		}
		if isTop || dir == filepath.Dir(dir) {
			break
		}
	}
	return false
}

// settle notes that a repository has moved. If it has not, it keeps the spelling of its path,
// which can be typed in another letter case on macOS and Windows.
func (id *Identity) settle(known place, isSamePlace bool) {
	if isSamePlace && platform.SameFile(known.Root, id.Root) && withoutLinks(known.Root) == known.Root {
		id.Root = known.Root
	}
	if isSamePlace && platform.Exists(known.Root) {
		id.place = known
		return
	}
	// It is recognised without this note, which only tells other commands where it is.
	_ = store.WriteCache(placePath(id.env, id.ID), id.place.encode())
}

// Register plans to make the repository known. Undo leaves that in place, so that an id is never
// given out twice. Several commands may do this at once, and the first one counts.
func (id Identity) Register() []store.Change {
	if !id.isNew && id.token == "" {
		return nil
	}
	path := placePath(id.env, id.ID)
	isRegistered := func() bool {
		known, _ := readPlace(id.env, id.ID) // a damaged one is replaced
		return known.Root != "" && (id.token == "" || known.Proof != "")
	}
	changes := []store.Change{store.EditSecret(path, func(old []byte) ([]byte, error) {
		if isRegistered() {
			return old, nil
		}
		return id.place.encode(), nil
	})}
	if id.token == "" {
		return changes
	}
	addClaim := store.EditSecret(claimsPath(id.place.GitDir), func(old []byte) ([]byte, error) {
		if isRegistered() {
			return old, nil
		}
		return claim{id.ID, id.token}.addTo(old), nil
	})
	// The token goes first: alone it means nothing, whereas a place alone would use the id up.
	return append([]store.Change{addClaim.WithNewMode(0o644)}, changes...)
}

// IsKnown reports whether the repository has been registered.
func (id Identity) IsKnown() bool { return !id.isNew }

// CleanRoot spells a path as a root is spelled, even if its folder is gone.
func CleanRoot(path string) string {
	if platform.Exists(path) || path == filepath.Dir(path) {
		return withoutLinks(path)
	}
	return filepath.Join(CleanRoot(filepath.Dir(path)), filepath.Base(path))
}

// IsAway reports whether the repository is not at its last known place.
func (id Identity) IsAway() bool { return !id.isNew && !id.place.isOccupied() }

// Earlier returns the repositories that were at a path, and are not there now.
func Earlier(env platform.Env, root string) (earlier []Identity) {
	ids, _ := idsIn(placesDir(env)) // doctor reports a folder that cannot be read
	for _, id := range ids {
		identity, _ := identityOf(env, id)
		if identity.Root == root && identity.IsAway() {
			earlier = append(earlier, identity)
		}
	}
	// A record whose place has been lost is found by its id, which comes from the path.
	for number := absentNumber + 1; ; number++ {
		identity := Identity{ID: numberedID(root, number), Root: root, env: env}
		if platform.Exists(placePath(env, identity.ID)) {
			continue
		}
		if !platform.Exists(identity.Path()) {
			break
		}
		earlier = append(earlier, identity)
	}
	return earlier
}

// RootOf returns the last known place of the repository with this id, or "".
func RootOf(env platform.Env, id string) string {
	known, _ := readPlace(env, id) // doctor reports a damaged one
	return known.Root
}

// Read returns the repository with its record, and with the team's servers as last synced.
func (id Identity) Read() (*Repository, error) {
	record, err := readRecord(id.Path())
	return id.asStored(record), err
}

func identityOf(env platform.Env, id string) (Identity, error) {
	known, err := readPlace(env, id)
	return Identity{ID: id, Root: known.Root, env: env, place: known}, err
}

// absentNumber is the one that unusedID never gives.
const absentNumber = 0

// unusedID depends on the path, so that commands which run at once in a new repository agree.
func unusedID(env platform.Env, root string) string {
	for number := absentNumber + 1; ; number++ {
		candidate := Identity{ID: numberedID(root, number), env: env}
		if !platform.Exists(placePath(env, candidate.ID)) && !platform.Exists(candidate.Path()) {
			return candidate.ID
		}
	}
}

func numberedID(root string, number int) string {
	return digest(fmt.Sprintf("%s\x00%d", root, number))[:idLength]
}

const idLength = 16

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

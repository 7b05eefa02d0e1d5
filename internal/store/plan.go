package store

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"clinectl/internal/diag"
	"clinectl/platform"
)

// step is a change worked out on particular bytes. A file is a Tree that holds only ".".
// The history stores steps, so the JSON names are a stored format.
type step struct {
	Kind   kind   `json:"kind"`
	Path   string `json:"path"`
	To     string `json:"to,omitempty"`
	Before Tree   `json:"before,omitempty"`
	After  Tree   `json:"after,omitempty"`
	NewDir string `json:"newDir,omitempty"` // the highest parent folder that the step creates
	// PruneUpTo is, in an undo, the highest parent folder that goes too if it is left empty.
	PruneUpTo string `json:"pruneUpTo,omitempty"`
}

func (st step) isShown() bool { return st.Kind != kindState && st.Kind != kindSecret }

func (st step) action() Action {
	switch {
	case st.Kind == kindMove:
		return Moved
	case st.Before == nil:
		return Created
	case st.After == nil:
		return Deleted
	}
	return Modified
}

// plan runs each edit on what is on disk now, as the changes before it would leave it.
func plan(changes []Change) ([]step, error) {
	var steps, moves []step
	editOf := map[string]int{} // the step that edits a path, since the last move
	for _, change := range changes {
		if change.kind == kindMove {
			if err := checkMove(onDisk(moves, change.path), onDisk(moves, change.moveTo)); err != nil {
				return nil, err
			}
			move := step{Kind: kindMove, Path: change.path, To: change.moveTo, PruneUpTo: change.pruneUpTo}
			move.NewDir = firstMissingParent(change.moveTo)
			steps = append(steps, move)
			moves = append(moves, move)
			clear(editOf)
			continue
		}
		i, planned := editOf[change.path]
		if !planned {
			source := onDisk(moves, change.path)
			before, err := read(source, change.kind)
			if err != nil {
				return nil, ReadError(change.path, err)
			}
			i = len(steps)
			editOf[change.path] = len(steps)
			steps = append(steps, step{Kind: change.kind, Path: change.path, Before: before, After: before, PruneUpTo: change.pruneUpTo})
			if before == nil {
				steps[i].NewDir = firstMissingParent(source)
			}
		}
		after, err := change.edit(steps[i].After)
		if err != nil {
			return nil, err
		}
		steps[i].After = after
	}
	steps = slices.DeleteFunc(steps, func(st step) bool { return st.Kind != kindMove && st.Before.equal(st.After) })
	return steps, checkWritable(steps)
}

// onDisk returns where a path is before the planned moves happen.
func onDisk(moves []step, path string) string {
	for _, move := range slices.Backward(moves) {
		if inner, moved := below(move.To, path); moved {
			path = filepath.Join(move.Path, inner)
		}
	}
	return path
}

func (c Change) edit(old Tree) (Tree, error) {
	if c.editTree != nil {
		tree, err := c.editTree(maps.Clone(old))
		if err != nil {
			return nil, err
		}
		return tree.completed()
	}
	file := old["."]
	data, err := c.editFile(file.Data)
	if err != nil || data == nil {
		return nil, err
	}
	if len(data) > diag.MaxFileSize {
		return nil, diag.Fail("%s would grow past the limit of %d MiB; nothing was changed", c.path, diag.MaxFileSize>>20)
	}
	return Tree{".": {Mode: cmp.Or(c.setMode, file.Mode, c.newMode), Data: data}}, nil
}

// ReadError is the error for a file that cannot be read.
func ReadError(path string, err error) *diag.Error {
	failure := diag.Fail("cannot read %s: %w", path, platform.Cause(err))
	if errors.Is(err, platform.ErrTooLarge) {
		return failure.WithHint("check that this is the file you meant, and remove what does not belong in it")
	}
	if errors.Is(err, ErrTreeTooLarge) {
		return failure.WithHint("undo cannot keep so much: move its large files out first")
	}
	if errors.Is(err, platform.ErrInUse) {
		return failure.WithHint(inUseHint)
	}
	return failure.WithHint("check its kind and permissions with: %s", diag.UserShell().ShowAccess(path))
}

func read(path string, of kind) (Tree, error) {
	if of == kindTree {
		return ReadTree(path)
	}
	data, err := platform.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return Tree{".": {Mode: info.Mode().Perm(), Data: data}}, nil
}

func checkMove(from, to string) error {
	source, err := os.Lstat(from)
	if err != nil {
		return ReadError(from, err)
	}
	// On a file system that ignores case, a change of case alone finds the source at the target.
	if target, err := os.Lstat(to); err == nil && !os.SameFile(source, target) {
		return diag.Refuse("cannot move %s: %s already exists", from, to).WithHint("move that out of the way first")
	}
	return nil
}

// checkWritable refuses a file that its owner made read-only, which a rename would replace regardless.
func checkWritable(steps []step) error {
	for _, st := range steps {
		if st.Kind == kindTree || st.Before == nil || bytes.Equal(st.Before["."].Data, st.After["."].Data) {
			continue
		}
		if err := canWrite(st.Path); errors.Is(err, fs.ErrPermission) {
			return diag.Fail("cannot write %s: it is read-only; nothing was changed", st.Path).
				WithHint("allow it with: %s", diag.UserShell().AllowWriting(st.Path))
		}
	}
	return nil
}

// CheckInside refuses the paths of a project that lead out of it.
func CheckInside(root string, paths ...string) error {
	for _, path := range paths {
		if platform.LeadsOutside(root, path) {
			return diag.Refuse("%s is behind a link that leads outside the project; nothing was changed", path).
				WithHint("replace the link with a file or folder of the project's own")
		}
	}
	return nil
}

func firstMissingParent(path string) string {
	missing := ""
	for dir := filepath.Dir(path); dir != missing && !platform.Exists(dir); dir = filepath.Dir(dir) {
		missing = dir
	}
	return missing
}

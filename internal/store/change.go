// Package store is the only code that writes people's files. It takes Cline's lock, replaces files
// atomically, shows diffs, and keeps the history that undo reads.
package store

import "io/fs"

// Node is a file, folder or symbolic link.
type Node struct {
	Mode fs.FileMode `json:"mode"`           // type and permission bits
	Data []byte      `json:"data,omitempty"` // a file's content, or a link's target
	Gaps []Gap       `json:"gaps,omitempty"` // in the history alone: where credentials were cut out
}

// Tree is a folder's content by slash-separated relative path, with "." for the folder itself.
// A nil Tree is a folder that does not exist. Folders that files imply need not be listed.
type Tree map[string]Node

// Link returns the Tree of a symbolic link.
func Link(target string) Tree { return Tree{".": {Mode: fs.ModeSymlink, Data: []byte(target)}} }

// Change is a planned write. Its edit function runs more than once, last on fresh bytes under the
// lock, so it must not prompt, start anything, or change its argument.
type Change struct {
	path      string
	kind      kind
	newMode   fs.FileMode
	editFile  func(old []byte) ([]byte, error)
	editTree  func(old Tree) (Tree, error)
	moveTo    string
	setMode   fs.FileMode
	pruneUpTo string // after a deletion, empty parents go too, up to this one
	undoes    *step  // set if it takes a step of the history back
}

type kind string

const (
	kindFile     kind = "file"
	kindSettings kind = "settings"
	kindState    kind = "state"
	kindSecret   kind = "secret"
	kindTree     kind = "tree"
	kindMove     kind = "move"
)

// EditFile plans an edit of an ordinary file, following links. Edit receives nil for a missing
// file, and returns nil to delete the file. A new file gets mode 0644.
func EditFile(path string, edit func(old []byte) ([]byte, error)) Change {
	return Change{path: path, kind: kindFile, newMode: 0o644, editFile: edit}
}

// EditSettings is EditFile for a file of MCP servers. It takes Cline's lock, a new file is private,
// and undo reverses it server by server.
func EditSettings(path string, edit func(old []byte) ([]byte, error)) Change {
	return Change{path: path, kind: kindSettings, newMode: 0o600, editFile: edit}
}

// EditState is EditFile for one of clinectl's own records. The file is private, and undo covers it,
// but it is not reported among the changes.
func EditState(path string, edit func(old []byte) ([]byte, error)) Change {
	return Change{path: path, kind: kindState, newMode: 0o600, editFile: edit}
}

// EditSecret is EditState for a file whose content must never reach the history or a diff.
func EditSecret(path string, edit func(old []byte) ([]byte, error)) Change {
	return Change{path: path, kind: kindSecret, newMode: 0o600, editFile: edit}
}

// EditTree plans to create, replace or delete a whole folder at once, so that Cline never sees half
// of it. Links are not followed: a linked folder is a Tree whose "." is a link.
func EditTree(path string, edit func(old Tree) (Tree, error)) Change {
	return Change{path: path, kind: kindTree, editTree: edit}
}

// Move plans to rename a file or folder. It never replaces anything.
func Move(from, to string) Change {
	return Change{path: from, kind: kindMove, moveTo: to}
}

// Path returns the file or folder that the change is about.
func (c Change) Path() string { return c.path }

// WithMode makes a file edit set the file's permissions too.
func (c Change) WithMode(mode fs.FileMode) Change {
	c.setMode = mode
	return c
}

// WithNewMode sets the permissions that a file edit gives a file that it creates.
func (c Change) WithNewMode(mode fs.FileMode) Change {
	c.newMode = mode
	return c
}

// Action says what a change did to its path.
type Action string

// The actions.
const (
	Created  Action = "created"
	Modified Action = "modified"
	Deleted  Action = "deleted"
	Moved    Action = "moved"
)

// Result is a change that was made, or that would be. A change that alters nothing has no result.
type Result struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
	To     string `json:"to,omitempty"`   // where it moved
	Diff   string `json:"diff,omitempty"` // in a preview only

	Data []byte `json:"-"` // a file's new content
}

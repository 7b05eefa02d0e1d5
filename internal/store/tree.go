package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/platform"
)

// MaxTreeSize bounds a folder that the history must be able to restore.
const MaxTreeSize = 64 << 20

// ErrTreeTooLarge is why ReadTree refuses a folder.
var ErrTreeTooLarge = fmt.Errorf("the folder is over the limit of %d MiB", MaxTreeSize>>20)

// ReadTree reads a folder without following links. It is nil if there is no such folder.
func ReadTree(root string) (Tree, error) {
	return ReadTreeWithout(root, func(string) bool { return false })
}

// ReadTreeWithout is ReadTree that passes over the files and folders whose name skip accepts.
func ReadTreeWithout(root string, skip func(name string) bool) (Tree, error) {
	if _, err := os.Lstat(root); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	tree := Tree{}
	size := int64(0)
	err := filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if name != root && skip(info.Name()) {
			if info.IsDir() {
				return filepath.SkipDir
			}
			return nil
		}
		size += info.Size()
		if size > MaxTreeSize {
			return ErrTreeTooLarge
		}
		relative, err := filepath.Rel(root, name)
		if err != nil {
			return err
		}
		tree[filepath.ToSlash(relative)], err = readNode(name, info.Mode())
		return err
	})
	return tree, err
}

func readNode(name string, mode fs.FileMode) (Node, error) {
	switch mode.Type() {
	case fs.ModeDir:
		return Node{Mode: fs.ModeDir | mode.Perm()}, nil
	case fs.ModeSymlink:
		target, err := os.Readlink(name)
		return Node{Mode: fs.ModeSymlink, Data: []byte(target)}, err
	case 0:
		var data []byte
		err := platform.RetryWhileBusy(func() (err error) { data, err = os.ReadFile(name); return err })
		return Node{Mode: mode.Perm(), Data: data}, err
	}
	return Node{}, fmt.Errorf("%s: %w", name, platform.ErrNotRegular)
}

// Has reports whether a slash-separated path is a file or a folder of the tree, listed or implied.
func (t Tree) Has(name string) bool {
	name = path.Clean(name)
	for listed := range t {
		if name == "." || strings.HasPrefix(listed+"/", name+"/") {
			return true
		}
	}
	return false
}

func (n Node) equal(other Node) bool { return n.Mode == other.Mode && bytes.Equal(n.Data, other.Data) }

func (t Tree) equal(other Tree) bool { return maps.EqualFunc(t, other, Node.equal) }

// sameContent is equal without regard to permissions, which a umask or a Cline write alters.
func (t Tree) sameContent(other Tree) bool { return maps.EqualFunc(t, other, Node.sameContent) }

func (n Node) sameContent(other Node) bool {
	return n.Mode.Type() == other.Mode.Type() && bytes.Equal(n.Data, other.Data)
}

// completed adds the folders that t implies, and refuses a path that would lead outside it.
func (t Tree) completed() (Tree, error) {
	for _, name := range slices.Collect(maps.Keys(t)) {
		if name != path.Clean(name) || !filepath.IsLocal(filepath.FromSlash(name)) {
			return nil, diag.Refuse("the path %q leads outside its folder", name)
		}
		for child := name; child != "."; child = path.Dir(child) {
			parent, listed := t[path.Dir(child)]
			if !listed {
				t[path.Dir(child)] = Node{Mode: fs.ModeDir | 0o755}
			} else if !parent.Mode.IsDir() {
				return nil, diag.Refuse("the path %q leads through a link or a file", name)
			}
		}
	}
	return t, nil
}

func writeTree(root string, tree Tree) error {
	// Shorter names first puts each folder before its content.
	names := slices.SortedFunc(maps.Keys(tree), func(a, b string) int { return len(path.Join("/", a)) - len(path.Join("/", b)) })
	for _, name := range names {
		if err := writeNode(filepath.Join(root, filepath.FromSlash(name)), tree[name]); err != nil {
			return err
		}
	}
	// Permissions come last and deepest first, so that a read-only folder can be filled.
	for _, name := range slices.Backward(names) {
		if node := tree[name]; node.Mode.Type() != fs.ModeSymlink {
			if err := os.Chmod(filepath.Join(root, filepath.FromSlash(name)), node.Mode.Perm()); err != nil {
				return err
			}
		}
	}
	return nil
}

func writeNode(name string, node Node) error {
	switch node.Mode.Type() {
	case fs.ModeDir:
		return os.Mkdir(name, 0o700)
	case fs.ModeSymlink:
		return os.Symlink(string(node.Data), name)
	}
	// Exclusive, or on a file system that ignores case "A" could be written through a link "a".
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(node.Data)
	return errors.Join(err, file.Close())
}

package store

import (
	"cmp"
	"io/fs"
	"os"
	pathpkg "path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"clinectl/platform"
)

// View is the disk as planned changes would leave it. The zero value is the disk as it is.
type View struct {
	steps  []step
	edited map[string][]byte // files that exist and get other bytes, by their real paths: an edit may go through a link
}

// ViewAfter works the changes out, and makes none.
func ViewAfter(changes ...Change) (View, error) {
	steps, err := plan(changes)
	v := View{steps, map[string][]byte{}}
	for _, st := range steps {
		if file, ok := st.After["."]; ok && file.Mode.IsRegular() {
			if resolved, err := filepath.EvalSymlinks(st.Path); err == nil {
				v.edited[resolved] = file.Data
			}
		}
	}
	return v, err
}

// Paths returns the files and folders that the changes concern.
func (v View) Paths() (paths []string) {
	for _, st := range v.steps {
		paths = append(paths, st.Path)
		if st.To != "" {
			paths = append(paths, st.To)
		}
	}
	return paths
}

// Touches reports whether a change concerns a folder or anything in it.
func (v View) Touches(dir string) bool {
	return slices.ContainsFunc(v.steps, func(st step) bool {
		_, inside := below(dir, st.Path)
		_, arrives := below(dir, st.To)
		return inside || arrives
	})
}

// below returns a path from dir, with slashes, if it is dir or lies in it.
func below(dir, path string) (string, bool) {
	rest, found := strings.CutPrefix(path, dir)
	if !found || rest != "" && rest[0] != filepath.Separator {
		return "", false
	}
	return "." + filepath.ToSlash(rest), true
}

// Names returns the sorted names that a folder has or gets. Some may be gone after the changes.
func (v View) Names(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for _, st := range v.steps {
		if inner, ok := below(dir, cmp.Or(st.To, st.Path)); ok && inner != "." {
			names = append(names, strings.Split(inner, "/")[1])
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// ReadFile follows links, whether they exist or a change makes them.
func (v View) ReadFile(path string) ([]byte, error) {
	const mostLinks = 40
	return v.read(path, mostLinks)
}

func (v View) read(path string, linksLeft int) ([]byte, error) {
	if linksLeft == 0 {
		return nil, fs.ErrNotExist
	}
	for _, st := range slices.Backward(v.steps) {
		if moved, arrives := below(st.To, path); st.Kind == kindMove && arrives {
			path = filepath.Join(st.Path, moved)
			continue
		}
		inner, changed := below(st.Path, path)
		node, exists := st.After[pathpkg.Clean(inner)]
		switch root := st.After["."]; {
		case !changed:
		case root.Mode&fs.ModeSymlink != 0:
			target := platform.Env{OS: runtime.GOOS, Dir: filepath.Dir(st.Path)}.Abs(string(root.Data))
			return v.read(filepath.Join(target, inner), linksLeft-1)
		case !exists:
			return nil, fs.ErrNotExist
		case node.Mode.IsRegular():
			return node.Data, nil
		}
	}
	if len(v.steps) > 0 {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && resolved != path {
			return v.read(resolved, linksLeft-1)
		}
	}
	if data, ok := v.edited[path]; ok {
		return data, nil
	}
	return platform.ReadFile(path)
}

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
type View struct{ steps []step }

// ViewAfter works the changes out, and makes none.
func ViewAfter(changes ...Change) (View, error) {
	steps, err := plan(changes)
	return View{steps}, err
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

// ReadFile follows a link that a change makes or that leads to a changed folder, but no link behind that.
func (v View) ReadFile(path string) ([]byte, error) {
	for i, st := range slices.Backward(v.steps) {
		inner, changed := below(st.Path, path)
		if moved, arrives := below(st.To, path); st.Kind == kindMove && arrives {
			return View{v.steps[:i]}.ReadFile(filepath.Join(st.Path, moved))
		}
		node, exists := st.After[pathpkg.Clean(inner)]
		switch root := st.After["."]; {
		case !changed:
		case root.Mode&fs.ModeSymlink != 0:
			target := platform.Env{OS: runtime.GOOS, Dir: filepath.Dir(st.Path)}.Abs(string(root.Data))
			return View{slices.Delete(slices.Clone(v.steps), i, i+1)}.ReadFile(filepath.Join(target, inner))
		case !exists:
			return nil, fs.ErrNotExist
		case node.Mode.IsRegular():
			return node.Data, nil
		}
	}
	if len(v.steps) > 0 {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && resolved != path {
			return v.ReadFile(resolved)
		}
	}
	return platform.ReadFile(path)
}

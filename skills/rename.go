package skills

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
)

// IsLink reports whether the skill's folder is a link to one that lies elsewhere.
func (i *Installed) IsLink() bool { return isLink(i.Root()) }

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// Rename plans to change a skill's folder, its name field, the paths by which it refers to its own
// files, and the links to it in other skill folders. Name passes CheckName.
func (v Inventory) Rename(skill *Installed, name string) ([]store.Change, error) {
	for _, other := range v.Named(name) {
		if !platform.SameFile(other.Path, skill.Path) {
			return nil, diag.Refuse("the name %q is taken by %s; nothing was changed", name, other.Path).WithHint("choose another name")
		}
	}
	target := filepath.Join(skill.Dir.Path, name)
	if skill.Loose() {
		named := skill.editAs(name, func(data []byte) ([]byte, error) { return WithField(data, "name", name) })
		return []store.Change{named, store.Move(skill.Path, filepath.Join(target, host.SkillFileName))}, nil
	}
	readdress := v.Readdresser(skill, name)
	changes, err := editSupportingFiles(skill.Root(), readdress)
	if err != nil {
		return nil, err
	}
	changes = append(changes, skill.editAs(name, func(data []byte) ([]byte, error) {
		return WithField(readdress(data), "name", name)
	}))
	return append(changes, moveFolders(append(v.Aliases(skill), skill), name)...), nil
}

// Readdresser returns what Rename does to the paths in each of the skill's files.
func (v Inventory) Readdresser(skill *Installed, name string) func([]byte) []byte {
	reachedAs := v.where(func(other *Installed) bool { return platform.SameFile(other.Root(), skill.Root()) })
	return func(data []byte) []byte {
		for _, folder := range reachedAs {
			data = Readdress(data, folder.Root(), name)
		}
		return data
	}
}

// editSupportingFiles plans an edit of those files in a skill's folder that it would change.
func editSupportingFiles(folder string, edit func([]byte) []byte) ([]store.Change, error) {
	isPackages := func(name string) bool { return name == "node_modules" }
	tree, err := store.ReadTreeWithout(folder+string(filepath.Separator), isPackages) // the separator follows a linked folder
	if err != nil {
		return nil, store.ReadError(folder, err)
	}
	var changes []store.Change
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		node := tree[name]
		if name != host.SkillFileName && node.Mode.IsRegular() && !bytes.Equal(edit(node.Data), node.Data) {
			changes = append(changes, store.EditFile(filepath.Join(folder, name), func(old []byte) ([]byte, error) {
				return edit(old), nil
			}))
		}
	}
	return changes, nil
}

// moveFolders renames each of the names that one folder goes by. If the folder itself is among
// them, the links to it are made anew, so that they follow.
func moveFolders(folders []*Installed, name string) []store.Change {
	var changes []store.Change
	original := slices.IndexFunc(folders, func(folder *Installed) bool { return !folder.IsLink() })
	for _, folder := range folders {
		if original >= 0 && folder.IsLink() {
			target := filepath.Join(folders[original].Dir.Path, name)
			if old, _ := os.Readlink(folder.Root()); !filepath.IsAbs(old) {
				target = filepath.Join(filepath.Dir(old), name)
			}
			changes = append(changes, store.EditTree(folder.Root(), func(store.Tree) (store.Tree, error) {
				return store.Link(target), nil
			}))
		}
		if folder.Folder != name {
			changes = append(changes, store.Move(folder.Root(), filepath.Join(folder.Dir.Path, name)))
		}
	}
	return changes
}

package skillsrc

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/skills"
)

// Rename plans to move a skill's pin, if it has one, to another name. Readdress is what the rename does to its files.
func (s SkillsDir) Rename(from, to string, readdress func([]byte) []byte) ([]store.Change, error) {
	pins, err := s.Pins()
	if _, taken := pins[to]; taken && from != to {
		return nil, diag.Refuse("%s pins another skill as %q; nothing was changed", s.LockPath(), to).WithHint("choose another name")
	}
	if _, pinned := pins[from]; pinned {
		err = s.checkPinSurvives(from, to, readdress)
	}
	return []store.Change{
		s.editReceipts(func(receipts map[string]Fingerprint) { renameKey(receipts, s.Folder(from), s.Folder(to)) }),
		editLock(s.LockPath(), func(pins map[string]Pin) { renameKey(pins, from, to) }),
	}, err
}

// checkPinSurvives refuses a rename after which the hash would not hold: it sets aside only the paths of the skill's own folder.
func (s SkillsDir) checkPinSurvives(from, to string, readdress func([]byte) []byte) error {
	tree, err := readInstalled(s.Folder(from))
	if err != nil {
		return store.ReadError(s.Folder(from), err)
	}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		data := tree[name].Data
		file := filepath.Join(s.Folder(from), name)
		const unpin = "make the skill your own by deleting its entry from "
		switch {
		case !bytes.Equal(readdress(data), skills.Readdress(data, s.Folder(from), to)):
			return diag.Refuse("%s refers to its folder through a link, and changing that path would break the pin; nothing was changed",
				file).
				WithHint("keep the name, or %s", unpin+s.LockPath())
		case from != to && !bytes.Equal(data, skills.Readdress(data, s.Folder(to), from)):
			return diag.Refuse("%s refers to another skill named %q, so that name would break the pin; nothing was changed", file, to).
				WithHint("choose another name, or %s", unpin+s.LockPath())
		}
	}
	return nil
}

func renameKey[V any](values map[string]V, from, to string) {
	if value, ok := values[from]; ok {
		delete(values, from)
		values[to] = value
	}
}

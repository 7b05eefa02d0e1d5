package skillsrc

import (
	"maps"
	"slices"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/skills"
)

// Clash is something of the person's that an install would replace, and so needs force.
type Clash struct{ Cause, Hint string }

// pinAll orders the changes so that a command killed between two of them leaves what sync can finish.
func (s SkillsDir) pinAll(installs []Install) (Plan, error) {
	receipts, err := s.readReceipts()
	if err == nil && len(installs) > 0 {
		err = s.checkInsideProject()
	}
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Skills: diag.List(installs)}
	for _, install := range installs {
		old, err := readInstalled(install.Folder)
		if err != nil {
			return Plan{}, store.ReadError(install.Folder, err)
		}
		if _, clash := install.replaces(old, receipts[install.Folder]); clash != nil {
			plan.Clashes = append(plan.Clashes, *clash)
		}
		plan.Changes = append(plan.Changes, install.write(receipts[install.Folder]))
	}
	plan.Changes = append(plan.Changes, s.noteInstalled(installs), editLock(s.LockPath(), func(pins map[string]Pin) {
		for _, install := range installs {
			pins[install.Name] = install.Pin
		}
	}))
	return plan, nil
}

func (s SkillsDir) noteInstalled(installs []Install) store.Change {
	return s.editReceipts(func(receipts map[string]Fingerprint) {
		for _, install := range installs {
			receipts[install.Folder] = install.Fingerprint
		}
	})
}

// write plans to put a skill in its folder.
func (i Install) write(receipt Fingerprint) store.Change {
	return store.EditTree(i.Folder, func(old store.Tree) (store.Tree, error) {
		switch replace, clash := i.replaces(old, receipt); {
		case clash != nil && !i.force:
			return nil, diag.Refuse("%s; nothing was changed", clash.Cause).WithHint("%s", clash.Hint)
		case replace && i.adopted != nil:
			return keepingLocal(i.adopted, i.tree), nil
		case replace:
			return keepingLocal(old, i.tree), nil
		}
		return old, nil
	})
}

// replaces reports whether the skill takes the place of what is in its folder. That is a clash
// unless it is an unedited copy of what was pinned or last installed.
func (i Install) replaces(old store.Tree, receipt Fingerprint) (bool, *Clash) {
	pinned := i.previous
	found := fingerprint(i.Folder, old)
	keepBoth := "replace it with --force, or keep both by first running: clinectl skill rename " + i.Name + " NEW-NAME"
	switch {
	case i.changesSource:
		return true, &Clash{i.Name + " is already installed from " + pinned.Source, keepBoth}
	case found.matches(i.Fingerprint) && (pinned.Commit == i.Commit || !gainsExecutable(old, i.tree)):
		return false, nil
	case found.isEmpty(), i.isLinked && !old["."].Mode.IsDir(), found.matches(pinned.Fingerprint), found.matches(receipt):
		return true, nil
	case !i.force && i.SameContent() && pinned != i.Pin:
		return false, nil // only the pin moves, so the edits can stay
	case pinned == Pin{}:
		return true, &Clash{i.Folder + " already exists", keepBoth}
	}
	return true, &Clash{i.Folder + " has local edits", "see what would be lost with --force --dry-run, and overwrite it with --force"}
}

func gainsExecutable(old, fresh store.Tree) bool {
	for name, node := range fresh {
		if node.Mode&^old[name].Mode&0o100 != 0 {
			return true
		}
	}
	return false
}

// keepingLocal returns fresh with what belongs to the old copy: its switch, and the packages installed in it.
func keepingLocal(old, fresh store.Tree) store.Tree {
	fresh = maps.Clone(fresh)
	if skills.Parse("", old[host.SkillFileName].Data).Disabled {
		editSkillFile(fresh, skills.Disable)
	}
	for name, node := range old {
		if slices.Contains(strings.Split(name, "/"), packagesFolder) {
			fresh[name] = node
		}
	}
	return fresh
}

// readInstalled reads what counts of a skill's folder.
func readInstalled(folder string) (store.Tree, error) { return store.ReadTreeWithout(folder, isLitter) }

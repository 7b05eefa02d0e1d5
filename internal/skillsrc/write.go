package skillsrc

import (
	"maps"

	"clinectl/internal/diag"
	"clinectl/internal/host"
	"clinectl/internal/store"
	"clinectl/skills"
)

// pinAll orders the changes so that a command killed between two of them leaves what sync can finish.
func (s Shelf) pinAll(installs []Install, pins map[string]Pin, force bool) (Plan, error) {
	receipts, err := s.readReceipts()
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Skills: diag.List(installs)}
	for i, install := range installs {
		old := pins[install.Name]
		installs[i].previous = old
		plan.Changes = append(plan.Changes, s.write(install, old, receipts[install.Folder], force))
	}
	plan.Changes = append(plan.Changes, s.noteInstalled(installs), editLock(s.LockPath(), func(pins map[string]Pin) {
		for _, install := range installs {
			pins[install.Name] = install.Pin
		}
	}))
	return plan, nil
}

func (s Shelf) noteInstalled(installs []Install) store.Change {
	return s.editReceipts(func(receipts map[string]Fingerprint) {
		for _, install := range installs {
			receipts[install.Folder] = install.Fingerprint
		}
	})
}

// write plans to put a skill in its folder. Without force, what is there must be an unedited copy
// of what was pinned or last installed.
func (s Shelf) write(install Install, pinned Pin, receipt Fingerprint, force bool) store.Change {
	return store.EditTree(install.Folder, func(old store.Tree) (store.Tree, error) {
		if old == nil {
			return maps.Clone(install.tree), nil
		}
		switch found := fingerprint(install.Folder, old); {
		case found.matches(install.Fingerprint) && (pinned.Commit == install.Commit || !gainsExecutable(old, install.tree)):
			return old, nil
		case force, found.isEmpty(), found.matches(pinned.Fingerprint), found.matches(receipt):
			return keepingSwitch(old, install.tree), nil
		case pinned.Fingerprint == install.Fingerprint && pinned.Commit != install.Commit:
			return old, nil // only the commit moves, so the edits can stay
		case pinned == Pin{}:
			return nil, diag.Refuse("%s already exists; nothing was changed", install.Folder).
				WithHint("replace it with --force, or keep both by first running: clinectl skill rename %s NEW-NAME", install.Name)
		}
		return nil, diag.Refuse("%s has local edits; nothing was changed", install.Folder).
			WithHint("see what would be lost with --force --dry-run, and overwrite it with --force")
	})
}

func gainsExecutable(old, fresh store.Tree) bool {
	for name, node := range fresh {
		if node.Mode&^old[name].Mode&0o100 != 0 {
			return true
		}
	}
	return false
}

// keepingSwitch returns fresh, disabled if old is.
func keepingSwitch(old, fresh store.Tree) store.Tree {
	fresh = maps.Clone(fresh)
	if skills.Parse("", old[host.SkillFileName].Data).Disabled {
		editSkillFile(fresh, skills.Disable)
	}
	return fresh
}

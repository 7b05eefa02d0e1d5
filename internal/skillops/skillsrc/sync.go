package skillsrc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
)

// State says how a skill's folder compares with the lock file.
type State string

// The states.
const (
	Current  State = "ok"
	Missing  State = "missing"
	Outdated State = "outdated" // as clinectl installed it, but the pin has moved since
	Edited   State = "edited"
	Unpinned State = "unpinned" // as clinectl installed it, but the pin has gone since
)

// Status is one shared skill on a skills folder.
type Status struct {
	Name   string `json:"name"`
	Folder string `json:"folder"`
	State  State  `json:"state"`
	*Pin          // nil when Unpinned

	receipt Fingerprint
}

var ruleDrift = diag.Rule{
	ID: "skill-drift", Severity: diag.SeverityWarning,
	Summary: "A shared skill is not as the lock file pins it",
	Explanation: "The skill's folder is missing, out of date or edited, or its pin is gone, " +
		"so Cline gives the model other instructions here " +
		"than it gives the rest of the team. `clinectl skill sync` restores what is pinned; it overwrites edits only with `--force`. " +
		"Line ends and `disabled` do not count as edits.",
}

// Rules returns this package's rules.
func Rules() []diag.Rule { return []diag.Rule{ruleDrift, ruleForeignLock} }

// EditedPins reports the pinned skills of the project at root that have local edits. It starts nothing.
func EditedPins(env platform.Env, root string) []diag.Finding {
	s := projectSkillsDir(env, root)
	statuses, _, err := s.checkPins()
	if err != nil {
		return []diag.Finding{ruleDrift.Finding(nil, err.Error(), "see how to fix it with: "+s.Command("sync", "--check"))}
	}
	return s.Findings(slices.DeleteFunc(statuses, func(status Status) bool { return status.State != Edited }))
}

// Findings returns a finding for each skill that is not as pinned.
func (s SkillsDir) Findings(statuses []Status) []diag.Finding {
	findings := []diag.Finding{}
	for _, status := range statuses {
		message := ""
		hint := "run: " + s.Command("sync")
		switch status.State {
		case Current:
			continue
		case Missing:
			message = "%s is pinned but not installed"
		case Outdated:
			message = "%s is not at the pinned version"
		case Unpinned:
			message = "%s is still installed, but no longer pinned"
		case Edited:
			message = "%s has local edits"
			hint = fmt.Sprintf("see them with: %s; without --dry-run that discards them", s.Command("sync", "--force", "--dry-run"))
		}
		finding := ruleDrift.Finding(nil, fmt.Sprintf(message, status.Name), hint)
		finding.Path = status.Folder
		findings = append(findings, finding)
	}
	return findings
}

// Check compares the skills folder with its lock file. It uses no network.
func (s SkillsDir) Check(ctx context.Context) ([]Status, error) {
	statuses, receipts, err := s.checkPins()
	for _, folder := range slices.Sorted(maps.Keys(receipts)) {
		if filepath.Dir(folder) == s.Dir && s.isLeftOver(ctx, folder, receipts[folder]) {
			statuses = append(statuses, Status{Name: filepath.Base(folder), Folder: folder, State: Unpinned, receipt: receipts[folder]})
		}
	}
	return statuses, err
}

// checkPins also returns the receipts that belong to no pin.
func (s SkillsDir) checkPins() ([]Status, map[string]Fingerprint, error) {
	pins, err := readLock(s.LockPath())
	if err != nil {
		return nil, nil, err
	}
	receipts, err := s.readReceipts()
	if err != nil {
		return nil, nil, err
	}
	statuses := []Status{}
	for _, name := range pins.names() {
		status := Status{Name: name, Folder: s.Folder(name), Pin: new(pins.Skills[name]), receipt: receipts[s.Folder(name)]}
		if status.State, err = status.compare(); err != nil {
			return nil, nil, err
		}
		statuses = append(statuses, status)
		delete(receipts, status.Folder)
	}
	return statuses, receipts, nil
}

func (s Status) compare() (State, error) {
	tree, err := readInstalled(s.Folder)
	if errors.Is(err, store.ErrTreeTooLarge) {
		return Edited, nil // nothing so large can be pinned
	}
	if err != nil {
		return "", store.ReadError(s.Folder, err)
	}
	switch found := fingerprint(s.Folder, tree); {
	case found.matches(s.Fingerprint):
		return Current, nil
	case found.isEmpty():
		return Missing, nil
	case found.matches(s.receipt):
		return Outdated, nil
	}
	return Edited, nil
}

// isLeftOver reports whether a folder without a pin is only what clinectl installed. One that has
// been edited or committed has become the person's own.
func (s SkillsDir) isLeftOver(ctx context.Context, folder string, receipt Fingerprint) bool {
	if tree, err := readInstalled(folder); err != nil || !fingerprint(folder, tree).matches(receipt) {
		return false
	}
	if s.Root == "" || !platform.Exists(filepath.Join(s.Root, ".git")) {
		return true
	}
	tracked, err := runGit(ctx, s.env.Vars, "", "-C", s.Root, "--literal-pathspecs", "ls-files", "--", folder)
	return err == nil && len(tracked) == 0
}

// Sync plans to make the skills folder what its lock file pins, given the statuses from Check. Without
// force it passes over edited skills. It fetches only what it must write.
func (s SkillsDir) Sync(ctx context.Context, fetcher *Fetcher, statuses []Status, force bool) (Plan, error) {
	plan := Plan{Skills: []Install{}}
	for _, status := range statuses {
		if !status.Syncs(force) {
			continue
		}
		if err := s.checkInsideProject(); err != nil {
			return Plan{}, err
		}
		if status.State == Unpinned {
			plan.Changes = append(append(plan.Changes, status.removal()), s.Forget(status.Name)...)
			continue
		}
		install, err := s.restore(ctx, fetcher, status.Name, *status.Pin)
		if err != nil {
			return Plan{}, err
		}
		install.previous = install.Pin
		install.force = force
		plan.Skills = append(plan.Skills, install)
		plan.Changes = append(plan.Changes, install.write(status.receipt))
	}
	plan.Changes = append(plan.Changes, s.noteInstalled(plan.Skills))
	return plan, nil
}

// Syncs reports whether Sync changes this skill.
func (s Status) Syncs(force bool) bool { return s.State != Current && (s.State != Edited || force) }

func (s Status) removal() store.Change {
	return store.EditTree(s.Folder, func(old store.Tree) (store.Tree, error) {
		if old != nil && !fingerprint(s.Folder, old).matches(s.receipt) {
			return nil, diag.Refuse("%s has changed meanwhile; nothing was changed", s.Folder).WithHint("run the command again")
		}
		return nil, nil
	})
}

// checkInsideProject keeps a clone from choosing, by a link, where on this machine its skills are written.
func (s SkillsDir) checkInsideProject() error {
	if s.Root == "" {
		return nil
	}
	return store.CheckInside(s.Root, filepath.Dir(s.Dir), s.Dir)
}

// restore reads exactly what a pin names. A local folder's own files serve while they still match.
func (s SkillsDir) restore(ctx context.Context, fetcher *Fetcher, name string, pin Pin) (Install, error) {
	read := func(ref string) (Install, error) {
		opened, err := fetcher.open(ctx, s.source(pin, ref))
		if err != nil {
			return Install{}, err
		}
		install, err := s.load(opened, pin.Path, name)
		if err == nil && install.Fingerprint != pin.Fingerprint {
			return Install{}, diag.Refuse("%s does not have the content hash that %s pins; nothing was changed", opened.describe(pin.Path),
				s.LockPath()).
				WithHint("if the source is to be trusted, review it and pin it anew with: %s", s.Command("update", name))
		}
		install.Pin = pin
		return install, err
	}
	if isLocal(pin.Source) && pin.Ref == "" {
		if install, err := read(""); err == nil || pin.Commit == "" {
			return install, err
		}
	}
	return read(pin.Commit)
}

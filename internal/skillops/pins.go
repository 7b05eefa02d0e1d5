package skillops

import (
	"context"
	"maps"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/skillops/skillsrc"
)

// SyncOptions say how a folder of skills is compared with its lock file.
type SyncOptions struct {
	Check         bool // change nothing
	Global, Force bool
}

// Synced is the result of Sync. Its findings are what is still not as pinned.
type Synced struct {
	Result
	SkillsDir skillsrc.SkillsDir
	Skills    []skillsrc.Status // as they were before
}

// Sync installs exactly what the lock file pins.
func (m Manager) Sync(ctx context.Context, options SyncOptions) (Synced, error) {
	synced, plan, err := m.PlanSync(ctx, options)
	if err != nil {
		return Synced{}, err
	}
	m.NoteScripts(plan.Skills)
	installed, err := m.install(ctx, plan, synced.Findings)
	synced.Result = installed.Result
	return synced, err
}

// PlanSync fetches what Sync would install, and changes nothing.
func (m Manager) PlanSync(ctx context.Context, options SyncOptions) (Synced, skillsrc.Plan, error) {
	var plan skillsrc.Plan
	skillsDir, err := m.skillsDir(options.Global)
	if err != nil {
		return Synced{}, plan, err
	}
	statuses, err := skillsDir.Check(ctx)
	if err != nil {
		return Synced{}, plan, err
	}
	left := statuses
	if !options.Check {
		fetcher := m.fetcher()
		defer fetcher.Close()
		if plan, err = skillsDir.Sync(ctx, fetcher, statuses, options.Force); err != nil {
			return Synced{}, plan, err
		}
		left = slices.DeleteFunc(slices.Clone(statuses), func(status skillsrc.Status) bool { return status.Syncs(options.Force) })
	}
	synced := Synced{SkillsDir: skillsDir, Skills: statuses}
	synced.Findings = append(skillsDir.Findings(left), m.Unadopted(skillsDir)...)
	return synced, plan, nil
}

// Unadopted reports the skills that only npx skills pins, unless the project has switched that rule off.
func (m Manager) Unadopted(skillsDir skillsrc.SkillsDir) []diag.Finding {
	return m.heedConfig(skillsDir.Unadopted())
}

// Outdated asks the sources of the named pins, or of all, for what is newer.
func (m Manager) Outdated(ctx context.Context, global bool, names []string) (skillsrc.SkillsDir, []skillsrc.Upstream, error) {
	skillsDir, err := m.skillsDir(global)
	if err != nil {
		return skillsDir, nil, err
	}
	fetcher := m.fetcher()
	defer fetcher.Close()
	upstream, err := skillsDir.Outdated(ctx, fetcher, names)
	return skillsDir, upstream, err
}

// PinNames returns the names that the lock file pins, and none if it cannot be read.
func (m Manager) PinNames(global bool) []string {
	skillsDir, err := m.skillsDir(global)
	if err != nil {
		return nil
	}
	pins, _ := skillsDir.Pins() // sync reports a damaged lock
	return slices.Sorted(maps.Keys(pins))
}

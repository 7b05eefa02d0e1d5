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
	Shelf  skillsrc.Shelf
	Skills []skillsrc.Status // as they were before
}

// Sync installs exactly what the lock file pins.
func (m Manager) Sync(ctx context.Context, options SyncOptions) (Synced, error) {
	shelf, err := m.shelf(options.Global)
	if err != nil {
		return Synced{}, err
	}
	statuses, err := shelf.Check(ctx)
	if err != nil {
		return Synced{}, err
	}
	plan := skillsrc.Plan{}
	left := statuses
	if !options.Check {
		fetcher := m.fetcher()
		defer fetcher.Close()
		if plan, err = shelf.Sync(ctx, fetcher, statuses, options.Force); err != nil {
			return Synced{}, err
		}
		m.noteScripts(plan.Skills)
		left = slices.DeleteFunc(slices.Clone(statuses), func(status skillsrc.Status) bool { return status.Syncs(options.Force) })
	}
	installed, err := m.install(ctx, plan, append(shelf.Findings(left), m.Unadopted(shelf)...))
	return Synced{installed.Result, shelf, statuses}, err
}

// Unadopted reports the skills that only npx skills pins, unless the project has switched that rule off.
func (m Manager) Unadopted(shelf skillsrc.Shelf) []diag.Finding {
	return m.heedConfig(shelf.Unadopted())
}

// Outdated asks the sources of the named pins, or of all, for what is newer.
func (m Manager) Outdated(ctx context.Context, global bool, names []string) (skillsrc.Shelf, []skillsrc.News, error) {
	shelf, err := m.shelf(global)
	if err != nil {
		return shelf, nil, err
	}
	fetcher := m.fetcher()
	defer fetcher.Close()
	news, err := shelf.Outdated(ctx, fetcher, names)
	return shelf, news, err
}

// PinNames returns the names that the lock file pins, and none if it cannot be read.
func (m Manager) PinNames(global bool) []string {
	shelf, err := m.shelf(global)
	if err != nil {
		return nil
	}
	pins, _ := shelf.Pins() // sync reports a damaged lock
	return slices.Sorted(maps.Keys(pins))
}

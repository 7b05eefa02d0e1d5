package servers

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/launcher"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/release"
)

// Version is how one package or image of a server stands.
type Version struct {
	Name     string            `json:"name"` // of the server
	Package  string            `json:"package"`
	Registry launcher.Registry `json:"registry"`
	Current  string            `json:"current"` // as the entry has it
	Pinned   bool              `json:"pinned"`
	Newest   string            `json:"newest,omitempty"`
	Outdated bool              `json:"outdated"`
	Error    string            `json:"error,omitempty"` // why Newest is not known

	server config.Server
	of     launcher.Package
}

// Finding returns why the lookup failed.
func (v Version) Finding() diag.Finding {
	message := fmt.Sprintf("%s: cannot look up %s: %s", v.Name, v.Package, v.Error)
	const hint = "check the package's name, and that its registry can be reached with your settings"
	return aboutServer(v.Name, ruleLookupFailed.Finding(nil, message, hint))
}

// Outdated returns the current and the newest version of each package. Of an image it says only
// whether it is pinned.
func (m Manager) Outdated(ctx context.Context, names []string) ([]Version, error) {
	entries, err := m.Entries(Selection{Names: names, All: len(names) == 0})
	if err != nil {
		return nil, err
	}
	versions := versionsOf(entries, release.Packages)
	err = m.lookUp(ctx, versions, func(v Version) (string, bool) {
		return release.Latest, v.Registry != launcher.OCI
	})
	return versions, err
}

func versionsOf(entries []live.Entry, packagesOf func(config.Server) []launcher.Package) []Version {
	versions := []Version{}
	for _, entry := range entries {
		for _, p := range packagesOf(entry.Server) {
			version := Version{
				Name:     entry.Name,
				Package:  p.Name,
				Registry: p.Registry,
				Current:  p.Version,
				Pinned:   p.IsPinned(),
				server:   entry.Server,
				of:       p,
			}
			if version.Pinned {
				version.Current = release.Exact(p)
			}
			versions = append(versions, version)
		}
	}
	return versions
}

// lookUp fills in the newest version of each package. Wanted gives the range or tag that it must
// fit, or false to pass the package over.
func (m Manager) lookUp(ctx context.Context, versions []Version, wanted func(Version) (string, bool)) error {
	return m.findVersions(ctx, versions, func(v Version) (string, error) {
		rangeOrTag, ask := wanted(v)
		if !ask {
			return "", nil
		}
		return release.Newest(ctx, m.Env, v.server, v.of, rangeOrTag)
	})
}

// findVersions fills in Newest or Error with what find returns, for several packages at once.
func (m Manager) findVersions(ctx context.Context, versions []Version, find func(Version) (string, error)) error {
	// An entry's variables and folder steer the package manager, so a lookup counts as a start.
	if err := m.MayStart(); err != nil || len(versions) == 0 {
		return err
	}
	defer m.Prompter.Progress("Looking up " + diag.Count(len(versions), "package"))()
	const atOnce = 8
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range versions {
		v := &versions[i]
		if v.Error != "" {
			continue
		}
		group.Go(func() error {
			found, err := find(*v)
			if err != nil {
				v.Error = err.Error()
			} else if found != "" {
				v.Newest = found
				v.Outdated = v.Pinned && release.IsNewer(v.Registry, found, v.Current)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// versioned is Entries for a change of versions. All passes over the packages of another project,
// whose file would have to change.
func (m Manager) versioned(selection Selection) ([]live.Entry, error) {
	entries, err := m.Entries(selection)
	if err != nil || !selection.All {
		return entries, err
	}
	files, err := m.Files()
	if err != nil {
		return nil, err
	}
	records := project.ReadRecords(m.Env)
	here, notHere := project.Open(m.Env)
	return slices.DeleteFunc(entries, func(entry live.Entry) bool {
		stored, _ := files.Find(entry.Name)
		owner := records.Owner(files.Holding(entry.Name)[0].SettingsFile, stored)
		return owner != "" && (notHere != nil || owner != here.Root) && len(release.Packages(entry.Server)) > 0
	}), nil
}

func setVersion(server, name, version string) Edit {
	return Change(server, func(entry *live.Entry) error {
		entry.Server = release.Set(entry.Server, name, version)
		return nil
	})
}

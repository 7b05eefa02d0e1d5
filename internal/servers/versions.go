package servers

import (
	"cmp"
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

func versionsOf(entries []live.Entry, packages func(config.Server) []launcher.Package) []Version {
	versions := []Version{}
	for _, entry := range entries {
		for _, p := range packages(entry.Server) {
			version := Version{Name: entry.Name, Package: p.Name, Registry: p.Registry, Current: p.Version, server: entry.Server, of: p}
			if version.Pinned = p.IsPinned(); version.Pinned {
				version.Current = release.Exact(p)
			}
			versions = append(versions, version)
		}
	}
	return versions
}

// lookUp fills in Newest, for several packages at once. Wanted gives the range or tag to resolve, or false to pass one over.
func (m Manager) lookUp(ctx context.Context, versions []Version, wanted func(Version) (string, bool)) error {
	if err := m.MayStart(); err != nil || len(versions) == 0 { // an entry's variables and folder steer the package manager
		return err
	}
	const atOnce = 8
	defer m.Prompter.Progress("Looking up " + diag.Count(len(versions), "package"))()
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range versions {
		v := &versions[i]
		if spec, ask := wanted(*v); ask {
			group.Go(func() (err error) {
				if v.Newest, err = release.Resolve(ctx, m.Env, v.server, v.of, spec); err != nil {
					v.Error = err.Error()
				}
				v.Outdated = err == nil && v.Pinned && release.Compare(v.Newest, v.Current) > 0
				return ctx.Err()
			})
		}
	}
	return group.Wait()
}

// Finding returns why the lookup failed.
func (v Version) Finding() diag.Finding {
	return aboutServer(v.Name, ruleLookupFailed.Finding(nil, fmt.Sprintf("%s: cannot look up %s: %s", v.Name, v.Package, v.Error),
		"check the package's name, and that its registry can be reached with your settings"))
}

// Outdated returns the current and the newest version of each package. Of an image it says only whether it is pinned.
func (m Manager) Outdated(ctx context.Context, names []string) ([]Version, error) {
	entries, err := m.Entries(Selection{Names: names, All: len(names) == 0})
	if err != nil {
		return nil, err
	}
	versions := versionsOf(entries, release.Packages)
	return versions, m.lookUp(ctx, versions, func(v Version) (string, bool) { return release.Latest, v.Registry != launcher.OCI })
}

// Pinned is the result of Pin.
type Pinned struct {
	Result
	Versions []Version // Newest is the version that was written
}

// Pin writes the exact version that each range or tag stands for today. One that cannot be looked up does not hold up the rest.
func (m Manager) Pin(ctx context.Context, selection Selection, noVerify bool) (pinned Pinned, err error) {
	declared := m.unsyncedAndUnpinned(selection.Names)
	var entries []live.Entry
	selection.Names = slices.DeleteFunc(slices.Clone(selection.Names), func(name string) bool {
		return !selection.All && slices.ContainsFunc(declared, func(entry live.Entry) bool { return entry.Name == name })
	})
	if len(declared) == 0 || len(selection.Names) > 0 {
		if entries, err = m.versioned(selection); err != nil {
			return pinned, err
		}
	}
	for _, entry := range entries {
		if !selection.All && len(release.Packages(entry.Server)) == 0 {
			return pinned, diag.Refuse("%q runs no package or image by name, so it has no version to pin", entry.Name).
				WithHint("to hold it to its present tools: clinectl mcp wrap %s --lock-tools", diag.Shell(entry.Name))
		}
	}
	versions := versionsOf(entries, release.Unpinned)
	for _, v := range versionsOf(declared, release.Unpinned) {
		if v.server, err = release.Untrusted(v.server, v.of); err != nil {
			v.Error = err.Error()
		}
		versions = append(versions, v)
	}
	if err := m.lookUp(ctx, versions, func(v Version) (string, bool) { return v.Current, v.Error == "" }); err != nil {
		return pinned, err
	}
	var edits []Edit
	var failures []diag.Finding
	for _, v := range versions {
		if v.Error != "" {
			failures = append(failures, v.Finding())
		} else {
			edits, pinned.Versions = append(edits, setVersion(v.Name, v.Package, v.Newest)), append(pinned.Versions, v)
		}
	}
	request, err := m.whereTheyAre(edits)
	if err != nil {
		return pinned, err
	}
	request.NoVerify = noVerify
	request.SkipFailing = selection.All
	pinned.Result, err = m.Save(ctx, request)
	pinned.Versions = slices.DeleteFunc(pinned.Versions, func(v Version) bool { return slices.Contains(pinned.Skipped, v.Name) })
	pinned.Findings, pinned.Failed = append(pinned.Findings, failures...), pinned.Failed || len(failures) > 0
	return pinned, err
}

// versioned is Entries for a change of versions. All passes over the packages of another project, whose file would have to change.
func (m Manager) versioned(selection Selection) ([]live.Entry, error) {
	entries, err := m.Entries(selection)
	if err != nil || !selection.All {
		return entries, err
	}
	files, errFiles := m.Files()
	records, errRecords := project.ReadRecords(m.Env)
	if err := cmp.Or(errFiles, errRecords); err != nil {
		return nil, err
	}
	here, notHere := project.Open(m.Env)
	return slices.DeleteFunc(entries, func(entry live.Entry) bool {
		stored, _ := files.Find(entry.Name)
		owner := records.Owner(files.Holding(entry.Name)[0].SettingsFile, stored)
		return owner != "" && (notHere != nil || owner != here.Root) && len(release.Packages(entry.Server)) > 0
	}), nil
}

// unsyncedAndUnpinned returns those of the named servers that are to be pinned from the project's file: a policy may keep them
// from becoming live until they are.
func (m Manager) unsyncedAndUnpinned(names []string) (entries []live.Entry) {
	p, notHere := project.Open(m.Env)
	files, err := m.Files()
	if notHere != nil || err != nil || m.isNarrowed() {
		return nil
	}
	for _, it := range p.Status(files) {
		isUnsynced := it.State == project.Missing || it.State == project.Outdated && !it.Accepted
		if isUnsynced && slices.Contains(names, it.Name) && len(release.Unpinned(it.Server)) > 0 {
			entries = append(entries, live.Entry{Server: it.Server})
		}
	}
	return entries
}

func setVersion(server, name, version string) Edit {
	return Change(server, func(entry *live.Entry) error {
		entry.Server = release.Set(entry.Server, name, version)
		return nil
	})
}

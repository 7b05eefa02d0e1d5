package servers

import (
	"context"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/release"
)

// Pinned is the result of Pin.
type Pinned struct {
	Result
	Versions []Version // Newest is the version that was written
}

// Pin writes the exact version that each server's launcher would run today. A package that cannot
// be looked up does not hold up the rest.
func (m Manager) Pin(ctx context.Context, selection Selection, noVerify bool) (Pinned, error) {
	versions, err := m.unpinnedVersions(selection)
	if err != nil {
		return Pinned{}, err
	}
	err = m.findVersions(ctx, versions, func(v Version) (string, error) {
		return release.Running(ctx, m.Env, v.server, v.of)
	})
	if err != nil {
		return Pinned{}, err
	}

	var edits []Edit
	for _, v := range versions {
		if v.Error == "" {
			edits = append(edits, setVersion(v.Name, v.Package, v.Newest))
		}
	}
	request, err := m.whereTheyAre(edits)
	if err != nil {
		return Pinned{}, err
	}
	request.NoVerify = noVerify
	request.SkipFailing = selection.All
	result, err := m.Save(ctx, request)
	if err != nil {
		return Pinned{}, err
	}

	pinned := Pinned{Result: result}
	for _, v := range versions {
		if v.Error != "" {
			pinned.Findings = append(pinned.Findings, v.Finding())
			pinned.Failed = true
		} else if !slices.Contains(result.Skipped, v.Name) {
			pinned.Versions = append(pinned.Versions, v)
		}
	}
	return pinned, nil
}

// unpinnedVersions returns the packages of the selected servers that have no exact version.
func (m Manager) unpinnedVersions(selection Selection) ([]Version, error) {
	unsynced := m.unsyncedAndUnpinned(selection.Names)
	fromProject := versionsOf(unsynced, release.Unpinned)
	for i := range fromProject {
		v := &fromProject[i]
		var err error
		if v.server, err = release.Untrusted(v.server, v.of); err != nil {
			v.Error = err.Error()
		}
	}
	if !selection.All && len(unsynced) > 0 {
		selection.Names = slices.DeleteFunc(slices.Clone(selection.Names), func(name string) bool {
			return slices.ContainsFunc(unsynced, func(entry live.Entry) bool { return entry.Name == name })
		})
		if len(selection.Names) == 0 {
			return fromProject, nil
		}
	}

	entries, err := m.versioned(selection)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !selection.All && len(release.Packages(entry.Server)) == 0 {
			return nil, diag.Refuse("%q runs no package or image by name, so it has no version to pin", entry.Name).
				WithHint("to hold it to its present tools: clinectl mcp wrap %s --lock-tools", diag.Shell(entry.Name))
		}
	}
	return append(versionsOf(entries, release.Unpinned), fromProject...), nil
}

// unsyncedAndUnpinned returns those of the named servers that must be pinned in the project's file
// before a sync, because a policy may keep them out until they are.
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

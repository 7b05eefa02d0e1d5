package servers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/launcher"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/release"
)

// UpdateOptions say which servers to update.
type UpdateOptions struct {
	Selection
	To string // a version or a tag, in place of the newest
}

// Update is what updating one server changes. Without a package, it only accepts the server's tools.
type Update struct {
	CostChange
	Package string `json:"package,omitempty"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	toolset.Changes

	old, now live.Entry
	listing  *probe.Listing
	known    bool // the tools that it had before are known
}

// Updated is the result of Update.
type Updated struct {
	Result
	Updates   []Update
	OnlyTools bool // tools were accepted, and no entry had to change for it
}

// Update starts the newest version of each server, shows how its tools differ from the accepted ones, and saves it if the person agrees.
func (m Manager) Update(ctx context.Context, opts UpdateOptions) (updated Updated, err error) {
	files, err := m.Files()
	if err != nil {
		return updated, err
	}
	updates, failures, err := m.findUpdates(ctx, files, opts)
	if err != nil {
		return updated, err
	}
	updates, more, err := m.tryUpdates(ctx, files, updates)
	failures = append(failures, more...)
	var edits, personal []Edit
	for _, u := range updates {
		if u.Package != "" {
			edits = append(edits, setVersion(u.Name, u.Package, u.To))
		}
		personal = append(personal, accept(u.Name, u.listing))
		if u.Package != "" || !u.IsEmpty() {
			m.show(u)
			updated.Updates = append(updated.Updates, u)
		}
	}
	if err == nil && len(updated.Updates) > 0 && !m.DryRun {
		err = m.Prompter.Consent(ctx, "Accept this?")
	}
	if err == nil {
		updated.Result, err = m.saveWhereTheyAre(ctx, edits, personal)
		updated.OnlyTools = len(updated.Updates) > 0 && len(updated.Changes) == 0
	}
	updated.Findings, updated.Failed = append(updated.Findings, failures...), updated.Failed || len(failures) > 0
	return updated, err
}

// accept records a server's tools as the accepted ones, and moves its lock to them.
func accept(name string, listing *probe.Listing) Edit {
	edit := Change(name, func(entry *live.Entry) error {
		if entry.Proxy.LockTools {
			entry.Proxy.Locked = listing.Tools.Digests()
		}
		return nil
	}).Seen(listing)
	edit.accepts = true
	return edit
}

func mainPackage(server config.Server) []launcher.Package {
	packages := release.Packages(server)
	return packages[:min(len(packages), 1)]
}

// findUpdates works out the entry that each server is to have.
func (m Manager) findUpdates(ctx context.Context, files live.Files, opts UpdateOptions) (updates []Update, failures []diag.Finding, _ error) {
	entries, err := m.versioned(opts.Selection)
	if err != nil {
		return nil, nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry live.Entry) bool { return opts.All && entry.Disabled && !files.IsOn(entry.Name) })
	versions := versionsOf(entries, mainPackage)
	if opts.To != "" && (len(opts.Names) != 1 || len(versions) != 1) {
		return nil, nil, diag.Usage("--to goes with the name of one server that runs a package or an image")
	}
	isExact := func(v Version) bool {
		return v.Registry == launcher.OCI || launcher.Parse(v.Registry, v.of.At(opts.To)).IsPinned()
	}
	if err := m.lookUp(ctx, versions, func(v Version) (string, bool) { return cmp.Or(opts.To, release.Latest), !isExact(v) }); err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		u := Update{CostChange: CostChange{Name: entry.Name}, old: entry, now: entry}
		if i := slices.IndexFunc(versions, func(v Version) bool { return v.Name == entry.Name }); i >= 0 {
			switch v, target := versions[i], cmp.Or(versions[i].Newest, opts.To); {
			case v.Error != "":
				failures = append(failures, v.Finding())
				continue
			case target != "" && target != v.Current && (opts.To != "" || v.Outdated || !v.Pinned):
				u.Package, u.From, u.To, u.now.Server = v.Package, v.Current, target, release.Set(entry.Server, v.Package, target)
			}
		}
		updates = append(updates, u)
	}
	return updates, failures, nil
}

// tryUpdates starts each new entry, and the old one too if its tools have never been seen. It returns those that work.
func (m Manager) tryUpdates(ctx context.Context, files live.Files, updates []Update) (working []Update, failures []diag.Finding, _ error) {
	toStart, before, oldAt := make([]live.Entry, len(updates)), make([]toolset.List, len(updates)), map[int]int{}
	for i := range updates {
		u := &updates[i]
		if before[i], u.known, _ = acceptedTools(m.Env, files, u.Name); !u.known { // accepting replaces a damaged record
			before[i], u.known = Remembered(m.Env, u.old)
		}
		if toStart[i] = u.now; !u.known && u.Package != "" {
			oldAt[i], toStart = len(toStart), append(toStart, u.old)
		}
	}
	results, err := m.List(ctx, toStart)
	for i := 0; err == nil && i < len(updates); i++ {
		u := updates[i]
		if u.listing = results[i].Listing; u.listing == nil || results[i].WorksNowhere() {
			message := strings.TrimSpace(u.Name+" "+u.To) + " does not start, so it stays as it is"
			failures = append(append(failures, aboutServer(u.Name, ruleUpdateFailed.Finding(nil, message, ""))), results[i].Findings...)
			continue
		}
		if at, started := oldAt[i]; started && results[at].Listing != nil {
			before[i] = results[at].Listing.Tools
		}
		u.Changes = toolset.Compare(u.lockedOf(before[i]), u.listing.Tools)
		u.Diff, u.old.Proxy.LockTools, u.now.Proxy.LockTools = u.listing.Mask(u.Diff), false, false
		u.Before, u.After = CostOf(u.old, before[i]), CostOf(u.now, u.listing.Tools)
		m.Prompter.Report(slices.DeleteFunc(results[i].Findings, func(f diag.Finding) bool { return f.Severity == diag.SeverityNote }))
		working = append(working, u)
	}
	return working, failures, err
}

// lockedOf drops the tools that the lock withholds. Without a record of the accepted ones, they would pass as unchanged.
func (u Update) lockedOf(tools toolset.List) toolset.List {
	digests := tools.Digests()
	return tools.Where(func(tool toolset.Tool) bool {
		return !u.old.Proxy.LockTools || u.old.Proxy.Locked[tool.Name()] == digests[tool.Name()]
	})
}

func (m Manager) show(u Update) {
	title := u.Name
	if u.Package != "" {
		title = fmt.Sprintf("%s: %s %s → %s", u.Name, u.Package, cmp.Or(u.From, "unpinned"), u.To)
	}
	m.Prompter.Say(diag.Bold.Of(title))
	m.say("  tools: %s", cmp.Or(u.String(), "the same"))
	m.say("  cost:  %s", u.Describe())
	m.Prompter.ShowDiff(u.Diff)
	m.say("")
}

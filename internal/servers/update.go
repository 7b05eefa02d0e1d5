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
	To       string // a version or a tag, in place of the newest
	NoVerify bool
}

// Update is what updating one server changes. Without a package, it only accepts the server's tools.
type Update struct {
	CostChange
	Package string `json:"package,omitempty"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	toolset.Changes

	old, now live.Entry
	toolList *probe.ToolList
}

// Updated is the result of Update.
type Updated struct {
	Result
	Updates   []Update
	OnlyTools bool // tools were accepted, and no entry had to change for it
}

// Update checks the newest version of each server, shows how its tools differ from the accepted
// ones, and saves it if the person agrees. A server that would fare worse stays as it is.
func (m Manager) Update(ctx context.Context, opts UpdateOptions) (Updated, error) {
	files, err := m.Files()
	if err != nil {
		return Updated{}, err
	}
	updates, failures, err := m.findUpdates(ctx, files, opts)
	if err != nil {
		return Updated{}, err
	}
	if opts.NoVerify { // without a start there are no tools to accept
		updates = slices.DeleteFunc(updates, func(u Update) bool { return u.Package == "" })
	} else {
		var notStarting []diag.Finding
		if updates, notStarting, err = m.compareTools(ctx, files, updates); err != nil {
			return Updated{}, err
		}
		failures = append(failures, notStarting...)
	}
	updated, err := m.saveUpdates(ctx, updates, opts)
	updated.Findings = append(updated.Findings, failures...)
	updated.Failed = updated.Failed || len(failures)+len(updated.Skipped) > 0
	return updated, err
}

// saveUpdates asks after the check, so that the person is not asked about a version that fails it.
func (m Manager) saveUpdates(ctx context.Context, updates []Update, opts UpdateOptions) (Updated, error) {
	var edits []Edit
	for _, u := range updates {
		if u.Package != "" {
			edits = append(edits, setVersion(u.Name, u.Package, u.To))
		}
		edits = append(edits, accept(u.Name, u.toolList))
	}
	request, err := m.whereTheyAre(edits)
	if err != nil {
		return Updated{}, err
	}
	request.NoVerify = opts.NoVerify
	request.SkipFailing = true
	plan, err := m.Plan(ctx, request)
	if err != nil {
		return Updated{}, err
	}
	if err := m.askAll(ctx, plan); err != nil {
		return Updated{}, err
	}
	if err := m.Check(ctx, plan); err != nil {
		return Updated{}, err
	}
	var updated Updated
	for _, u := range updates {
		if !slices.Contains(plan.SkippedNames(), u.Name) && (u.Package != "" || !u.IsEmpty()) {
			m.show(u)
			updated.Updates = append(updated.Updates, u)
		}
	}
	if len(updated.Updates) > 0 {
		if _, err := m.Ask(ctx, Question{Kind: Consent, Text: "Accept this?"}); err != nil {
			return Updated{}, err
		}
	}
	updated.Result, err = m.Commit(ctx, plan)
	updated.OnlyTools = len(updated.Updates) > 0 && len(updated.Changes) == 0
	return updated, err
}

// accept records a server's tools as the accepted ones, and moves its lock to them.
// Without a tool list the lock stays, so that it withholds whatever is new.
func accept(name string, toolList *probe.ToolList) Edit {
	edit := Change(name, func(entry *live.Entry) error {
		if entry.Proxy.LockTools && toolList != nil {
			entry.Proxy.Locked = toolList.Tools.Digests()
		}
		return nil
	})
	edit.acceptsTools = toolList != nil
	return edit.Seen(toolList).Personal()
}

func mainPackage(server config.Server) []launcher.Package {
	packages := release.Packages(server)
	return packages[:min(len(packages), 1)]
}

// findUpdates works out the entry that each server is to have.
func (m Manager) findUpdates(
	ctx context.Context, files live.Files, opts UpdateOptions,
) (updates []Update, failures []diag.Finding, _ error) {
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
				u.Package = v.Package
				u.From = v.Current
				u.To = target
				u.now.Server = release.Set(entry.Server, v.Package, target)
			}
		}
		updates = append(updates, u)
	}
	return updates, failures, nil
}

// compareTools starts each new version to see how its tools differ, and returns those that start.
// It starts the old version too if its tools have never been seen.
func (m Manager) compareTools(
	ctx context.Context, files live.Files, updates []Update,
) (working []Update, failures []diag.Finding, err error) {
	toStart := make([]live.Entry, len(updates))
	oldTools := make([]toolset.List, len(updates))
	placeOfOld := map[int]int{}
	for i, u := range updates {
		toStart[i] = u.now
		tools, known, _ := acceptedTools(m.Env, files, u.Name) // accepting replaces a damaged record
		if !known {
			tools, known = Remembered(m.Env, u.old)
		}
		oldTools[i] = tools
		if !known && u.Package != "" {
			placeOfOld[i] = len(toStart)
			toStart = append(toStart, u.old)
		}
	}
	results, err := m.List(ctx, toStart)
	if err != nil {
		return nil, nil, err
	}
	for i, u := range updates {
		u.toolList = results[i].ToolList
		if u.toolList == nil || results[i].WorksNowhere() {
			message := strings.TrimSpace(u.Name+" "+u.To) + " does not start, so it stays as it is"
			failures = append(failures, aboutServer(u.Name, ruleUpdateFailed.Finding(nil, message, "")))
			failures = append(failures, results[i].Findings...)
			continue
		}
		if at, started := placeOfOld[i]; started && results[at].ToolList != nil {
			oldTools[i] = results[at].ToolList.Tools
		}
		u.compareWith(oldTools[i])
		isNote := func(f diag.Finding) bool { return f.Severity == diag.SeverityNote }
		m.Prompter.Report(slices.DeleteFunc(results[i].Findings, isNote))
		working = append(working, u)
	}
	return working, failures, nil
}

// compareWith fills in how the new version's tools, and their cost, differ from the old ones.
func (u *Update) compareWith(oldTools toolset.List) {
	u.Changes = toolset.Compare(u.lockedOf(oldTools), u.toolList.Tools)
	u.Diff = u.toolList.Mask(u.Diff)
	u.old.Proxy.LockTools = false
	u.now.Proxy.LockTools = false
	u.Before = CostOf(u.old, oldTools)
	u.After = CostOf(u.now, u.toolList.Tools)
}

// lockedOf drops the tools that the lock withholds. Without a record of the accepted ones, they would pass as unchanged.
func (u *Update) lockedOf(tools toolset.List) toolset.List {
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
	if u.toolList == nil {
		return
	}
	m.say("  tools: %s", cmp.Or(u.String(), "the same"))
	m.say("  cost:  %s", u.Describe())
	m.Prompter.ShowDiff(u.Diff)
	m.say("")
}

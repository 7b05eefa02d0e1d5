package cmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers/install"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/wrap"
	"clinectl/internal/store"
)

// syncOptions say which of a project's servers a command makes live, and on whose word.
type syncOptions struct {
	only         []string // the names that a --project command edits
	mustExist    bool     // those names must be in the project's file already
	typed        bool     // the person gave the whole entries, which is consent
	acceptedOnly bool     // leave what has no consent, without asking
	disabling    bool     // stopping a server needs no consent, whatever else has changed in it
	takeOver     bool
	noVerify     bool
}

// editProject edits the project's file and syncs that change, as one undoable command.
func (a *app) editProject(ctx context.Context, opts syncOptions, edit func(p *project.Project, data []byte) ([]byte, error)) (installed, error) {
	p, err := project.Open(a.env)
	if err == nil && opts.mustExist {
		err = p.Files().CheckKnown(opts.only...)
	}
	if err != nil {
		return installed{}, err
	}
	files, err := a.liveFiles()
	if err != nil {
		return installed{}, err
	}
	before := p.Status(files)
	change, err := p.Edit(func(data []byte) ([]byte, error) { return edit(p, data) })
	if err != nil {
		return installed{}, err
	}
	items := slices.DeleteFunc(p.Status(files), func(it project.Item) bool { return !slices.Contains(opts.only, it.Name) })
	for i, it := range items {
		// The person's own edit of an entry that they had accepted needs no second yes.
		items[i].Accepted = it.Accepted || opts.typed || slices.ContainsFunc(before, func(old project.Item) bool { return old.Name == it.Name && old.Accepted })
	}
	opts.acceptedOnly = opts.disabling || !a.Interactive && !a.yes
	return a.syncItems(ctx, p, files, items, opts, change)
}

// syncItems makes items live. One that cannot be is left out and the answer is no; with an edit of
// the project's file, it refuses the whole command.
func (a *app) syncItems(ctx context.Context, p *project.Project, files live.Files, items []project.Item, opts syncOptions, edit ...store.Change) (installed, error) {
	ready, left := project.Choose(items, opts.takeOver, opts.acceptedOnly)
	unsynced := p.Findings(left)
	if len(edit) > 0 && diag.Fails(unsynced, false) {
		return installed{}, findingsError{findings: unsynced, error: diag.Refuse("the change cannot be made live; nothing was written")}
	}
	if err := a.askConsent(ctx, p, ready); err != nil {
		return installed{}, err
	}
	entries, err := a.entriesToStart(p, ready)
	if err != nil {
		return installed{}, err
	}
	checked, err := a.check(ctx, files, entries, opts.noVerify)
	if err == nil && len(edit) > 0 {
		err = refusal(checked)
	}
	if err != nil {
		return installed{}, err
	}
	ready = slices.DeleteFunc(ready, func(it project.Item) bool {
		return slices.ContainsFunc(checked, func(c install.Checked) bool { return c.Refused && c.Name == it.Name })
	})
	if len(ready) > 0 {
		edit = append(edit, p.Sync(files, ready)...)
	}
	outdated := slices.DeleteFunc(slices.Clone(left), func(it project.Item) bool { return it.State != project.Outdated })
	if opts.disabling {
		for _, it := range outdated {
			edit = append(edit, files.Holding(it.Name).Edit(func(_ live.File, data []byte) ([]byte, error) { return config.Switch(data, it.Name, true) })...)
		}
	}
	written, after, err := a.applyLive(ctx, files, edit...)
	written.Findings = append(written.Findings, unsynced...)
	done := newInstalled(written, checked)
	for i, finding := range done.Findings {
		if finding.Rule == probe.ManagedRule().ID { // a path of this machine cannot go in the project's file
			done.Findings[i].Hint = "start the editor from a terminal, or install the program for the whole system"
		}
	}
	for _, it := range ready {
		done.synced = append(done.synced, it.Name)
	}
	done.Findings = append(done.Findings, project.GlobalNote(ready)...)
	// An edit that lacks consent leaves Cline running the old entry, which is not what was asked.
	stale := opts.only != nil && !opts.disabling && len(outdated) > 0
	if done.failed = stale || diag.Fails(done.Findings, false); len(entries) > 0 {
		done.failIfBlocked(after)
	}
	return done, err
}

// entriesToStart returns the entries that Cline would newly start. A dry run asks for no consent, so it starts nothing that lacks it.
func (a *app) entriesToStart(p *project.Project, items []project.Item) ([]config.Server, error) {
	var entries []config.Server
	for _, it := range items {
		if it.Starts && (it.Accepted || !a.dryRun) {
			entry, err := p.Entry(it)
			if err != nil {
				return nil, err
			}
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// askConsent shows all that each new or changed entry would do, and asks.
func (a *app) askConsent(ctx context.Context, p *project.Project, items []project.Item) error {
	asked := slices.DeleteFunc(slices.Clone(items), func(it project.Item) bool { return !it.NeedsConsent() })
	if len(asked) == 0 {
		return nil
	}
	a.Err.Line("%s has %s that you have not accepted:\n", a.env.Short(p.Path), diag.Count(len(asked), "server"))
	for _, it := range asked {
		shown, title := it.Server, it.Name
		if !a.reveal {
			shown = project.ForConsent(shown)
		}
		if it.State == project.Outdated {
			title += " (changed)"
		}
		var d details
		d.addLaunch(shown)
		d.add("gets secrets", strings.Join(wrap.SecretNames(it.Server), ", "))
		d.add("gets variables", strings.Join(wrap.EnvNames(it.Server), ", "))
		d.add("auto-approves", strings.Join(it.Server.AutoApprove, ", "))
		d.add("replaces that of", it.Owner)
		if shown.Disabled {
			d.add("state", "disabled")
		}
		d.print(a.Err, title)
		a.noteMasked(it.Server, shown)
		a.Err.Line("")
	}
	if a.dryRun {
		return nil
	}
	return a.consent(ctx, fmt.Sprintf("Let Cline run %s with your rights?", diag.Count(len(asked), "server")))
}

package servers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/wrap"
	"clinectl/internal/store"
	"clinectl/internal/ui"
	"clinectl/platform"
)

// Selection names the servers that a command works on.
type Selection struct {
	Scope Scope
	Names []string
	All   bool
}

// WrapOptions say how servers are to run through the proxy.
type WrapOptions struct {
	Selection
	Launch   Launch              // a transport and headers for a URL
	Change   func(*wrap.Options) // sets the options that were given, and keeps the others
	Pick     bool                // let the person choose the tools
	NoVerify bool
}

// Wrapped is the result of Wrap.
type Wrapped struct {
	Result
	Names []string
	Costs []CostChange
}

// CostChange is what a server cost before a change, and costs after it.
type CostChange struct {
	Name   string `json:"name"`
	Before Cost   `json:"before"`
	After  Cost   `json:"after"`
}

// Describe gives "about 900 → 120 tokens".
func (c CostChange) Describe() string {
	return fmt.Sprintf("about %s → %s tokens", humanize.Comma(int64(c.Before.Tokens)), humanize.Comma(int64(c.After.Tokens)))
}

// Entries decodes the selected entries. All passes over those that Cline cannot read, and those scoped to another project.
func (r Road) Entries(selection Selection) (entries []live.Entry, err error) {
	if selection.All == (len(selection.Names) > 0) {
		return nil, diag.Usage("give the names of servers, or --all")
	}
	var files live.Files
	var decode func(name string) (live.Entry, error)
	known := func(name string) error { return r.checkKnown(files, selection.Scope, name) }
	if selection.Scope == Project {
		p, err := project.Open(r.Env)
		if err != nil {
			return nil, err
		}
		files, decode, known = p.Files(), p.Entry, func(name string) error { return p.Files().CheckKnown(name) }
	} else {
		if files, err = r.filesOf(selection.Scope); err != nil {
			return nil, err
		}
		decode = ownFiles(files, selection.Scope).Entry
	}
	names := selection.Names
	if selection.All {
		names = ownFiles(files, selection.Scope).Names()
	}
	seen := map[string]bool{}
	for _, name := range names {
		entry, err := decode(name)
		if selection.All && (err != nil || entry.Command == "" && entry.URL == "" || files.IsStray(name)) || seen[name] {
			continue
		}
		if err = cmp.Or(known(name), err); err != nil {
			return nil, err
		}
		entries, seen[name] = append(entries, entry), true
	}
	return entries, nil
}

// wrapping is one server on its way into the proxy.
type wrapping struct {
	old, now live.Entry
	started  probe.Result // zero unless it was started
}

// Wrap makes servers run through the proxy, or changes the options of those that do.
func (r Road) Wrap(ctx context.Context, opts WrapOptions) (wrapped Wrapped, err error) {
	if opts.Pick && (!r.Person.CanAsk() || opts.NoVerify) {
		return wrapped, diag.Usage("--interactive needs a terminal, and cannot go with --yes or --no-verify").
			WithHint("choose the tools with --allow-tool or --deny-tool")
	}
	files, err := r.Files()
	if err != nil {
		return wrapped, err
	}
	all, err := r.startWrapping(ctx, files, opts)
	if err != nil {
		return wrapped, err
	}
	request := Request{Scope: opts.Scope, NoVerify: opts.NoVerify, Secrets: r.NewSecrets()}
	var findings []diag.Finding
	for _, w := range all {
		edit, said, err := r.wrapEdit(ctx, files, &w, opts)
		if err != nil {
			return wrapped, err
		}
		request.Edits, findings, wrapped.Names = append(request.Edits, edit), append(findings, said...), append(wrapped.Names, edit.Name)
		if listing := w.started.Listing; listing != nil {
			wrapped.Costs = append(wrapped.Costs, CostChange{edit.Name, CostOf(w.old, listing.Tools), CostOf(w.now, listing.Tools)})
		}
	}
	wrapped.Result, err = r.Save(ctx, request)
	wrapped.Findings = append(wrapped.Findings, r.heedConfig(findings)...)
	return wrapped, err
}

// startWrapping works out each entry's new options, and starts the servers whose tools those depend on.
func (r Road) startWrapping(ctx context.Context, files live.Files, opts WrapOptions) ([]wrapping, error) {
	entries, err := r.Entries(opts.Selection)
	if err != nil {
		return nil, err
	}
	all := make([]wrapping, len(entries))
	var toStart []live.Entry
	var places []int
	for i, old := range entries {
		now := old
		now.Server, now.Wrapped = old.Clone(), true
		opts.Change(&now.Proxy)
		if err := opts.relaunch(&now); err != nil {
			return nil, err
		}
		if log := now.Proxy.Log; log != "" && log != old.Proxy.Log && !opts.NoVerify {
			if err := store.CheckAppend(log); err != nil {
				return nil, diag.Refuse("cannot open the log %s: %w; nothing was changed", log, platform.Cause(err)).
					WithHint("give --log a file that you can write")
			}
		}
		all[i] = wrapping{old: old, now: now}
		// Of a project's server only the copy that the person has accepted may be started.
		running, notLive := files.Entry(old.Name)
		if opts.Scope != Project {
			running.Server = now.Server
		}
		_, isKnown := Remembered(r.Env, running)
		needsTools := opts.Pick || len(newPatterns(old.Proxy, now.Proxy)) > 0 || now.Proxy.LockTools && !old.Proxy.LockTools ||
			!running.Disabled && (now.Proxy.OnDemand && (!old.Proxy.OnDemand || !isKnown) || now.Proxy.Tools != old.Proxy.Tools)
		if running.Wrapped = true; needsTools && notLive == nil && !opts.NoVerify {
			toStart, places = append(toStart, running), append(places, i)
		}
	}
	if len(toStart) == 0 {
		return all, nil
	}
	results, err := r.List(ctx, toStart)
	for i, result := range results {
		all[places[i]].started = result
	}
	return all, err
}

func (opts WrapOptions) relaunch(entry *live.Entry) error {
	if _, err := opts.Launch.ApplyTo(&entry.Server); err != nil {
		return err
	}
	return CheckHeaders(entry.Server)
}

// wrapEdit asks what is left to ask about one server, and says what the person may not expect of it.
func (r Road) wrapEdit(ctx context.Context, files live.Files, w *wrapping, opts WrapOptions) (Edit, []diag.Finding, error) {
	name, listing := w.old.Name, w.started.Listing
	findings, err := r.wrapFindings(files, *w)
	if err == nil {
		err = r.confirmLifting(ctx, name, w.old.Proxy, w.now.Proxy)
	}
	if err == nil && opts.Pick {
		err = r.pick(ctx, w)
	}
	if err == nil && w.now.Proxy.LockTools && !w.old.Proxy.LockTools {
		err = r.lock(files, w)
		findings = append(findings, ChangedTools(r.Env, files, w.started)...)
	}
	chosen := w.now.Proxy
	change := func(options *wrap.Options) {
		opts.Change(options)
		if opts.Pick {
			options.AllowTools, options.DenyTools = nil, chosen.DenyTools
		}
		if options.Locked = nil; options.LockTools {
			options.Locked = chosen.Locked
		}
	}
	edit := Change(name, func(entry *live.Entry) error {
		entry.Wrapped = true
		change(&entry.Proxy)
		return opts.relaunch(entry)
	})
	if opts.Scope != Project { // this also points an entry that is wrapped already at this clinectl
		edit.change = opts.relaunch
		edit.rewrite = func(data []byte) ([]byte, error) { return wrap.Wrap(r.Env, data, name, change) }
	}
	return edit.Seen(listing), findings, err
}

func (r Road) pick(ctx context.Context, w *wrapping) (err error) {
	if w.started.Name = w.old.Name; w.started.Listing == nil {
		return cannotList(w.started, "see why with: clinectl mcp verify "+diag.Shell(w.old.Name))
	}
	deny, err := r.PickTools(ctx, w.now, w.started.Listing.Tools)
	if errors.Is(err, ui.ErrBack) {
		return diag.Refuse("declined; nothing was changed")
	}
	w.now.Proxy.AllowTools, w.now.Proxy.DenyTools = nil, deny
	return err
}

// lock holds the server to the tools that the person accepted, or else to those that it has now.
func (r Road) lock(files live.Files, w *wrapping) error {
	tools, found, err := acceptedTools(r.Env, files, w.old.Name)
	switch w.started.Name = w.old.Name; {
	case err != nil:
		return diag.Refuse("%w", err).WithHint("accept the tools anew with: clinectl mcp update %s", diag.Shell(w.old.Name))
	case found:
	case w.started.Listing != nil:
		tools = w.started.Listing.Tools
	default:
		return cannotList(w.started, "a lock needs to see them once, so the server has to start, without --no-verify")
	}
	w.now.Proxy.Locked = tools.Digests()
	return nil
}

func (r Road) wrapFindings(files live.Files, w wrapping) ([]diag.Finding, error) {
	name, hosts := w.old.Name, files.Holding(w.old.Name).Hosts()
	if !w.old.Wrapped && w.now.Type != config.Stdio && len(w.now.Headers) == 0 && !w.old.IsLoggedIn() &&
		len(hosts.Without(host.KeepsLoginInEntry)) > 0 {
		r.Person.Warn("the legacy extension keeps OAuth logins outside its settings; if "+name+" has one, the proxy cannot use it",
			"log in again with: clinectl mcp login "+diag.Shell(name))
	}
	missing, err := r.NewSecrets().Missing(wrap.SecretNames(w.now.Server)...)
	switch {
	case err != nil || len(missing) > 0:
		return []diag.Finding{secretsUnset(name, missing, hosts)}, err
	case w.started.Listing != nil:
		return unmatchedFilters(name, newPatterns(w.old.Proxy, w.now.Proxy), w.started.Listing.Tools.Names()), nil
	case w.started.Name != "" && w.now.Proxy.OnDemand:
		r.Person.Warn(name+" did not list its tools, so it starts with every task until it does",
			"see why with: clinectl mcp verify "+diag.Shell(name))
	}
	return nil, nil
}

// Unwrap restores entries as they were before they were wrapped, with what has been changed since.
func (r Road) Unwrap(ctx context.Context, selection Selection) (unwrapped Wrapped, err error) {
	entries, err := r.Entries(selection)
	if err != nil {
		return unwrapped, err
	}
	files, err := r.Files()
	if err != nil {
		return unwrapped, err
	}
	request := Request{Scope: selection.Scope}
	for _, old := range entries {
		isScoped := selection.Scope != Project && files.Holding(old.Name)[0].IsScope()
		edits, stays := r.unwrapEdits(ctx, old, files.Holding(old.Name).Hosts(), isScoped, selection)
		if request.Edits = append(request.Edits, edits...); !stays {
			unwrapped.Names = append(unwrapped.Names, old.Name)
		}
	}
	unwrapped.Result, err = r.Save(ctx, request)
	return unwrapped, err
}

func (r Road) unwrapEdits(ctx context.Context, old live.Entry, hosts host.Set, isScoped bool, selection Selection) (_ []Edit, stays bool) {
	names, state := wrap.SecretNames(old.Server), ""
	// What cannot work without the proxy only loses the person's options.
	stays = old.Wrapped && selection.Scope != Project &&
		(old.Proxy.Team != nil || isScoped && old.Proxy.Login != "" || (selection.All || isScoped) && wrap.Needed(r.Env, old.Server))
	switch {
	case stays:
		r.say("%s loses your options, and stays with the proxy, which it needs.", old.Name)
	case len(names) > 0 && selection.Scope != Project:
		r.Person.Warn(fmt.Sprintf("only the proxy resolves secrets, so %s now gets the reference to %s as plain text", old.Name,
			strings.Join(names, ", ")),
			"wrap it again with: clinectl mcp wrap "+diag.Shell(old.Name))
	}
	if old.Proxy.Login != "" && !stays {
		if grant, err := r.grantOf(ctx, old); err == nil {
			state = grant.ForEntry()
		} else {
			r.Person.Warn(fmt.Sprintf("the login of %s cannot be carried over: %v", old.Name, err),
				"clinectl mcp login "+diag.Shell(old.Name))
		}
	}
	edits := []Edit{Change(old.Name, func(entry *live.Entry) error {
		entry.Wrapped, entry.Proxy = stays, wrap.Options{Team: entry.Proxy.Team, Login: entry.Proxy.Login}
		return nil
	})}
	if state == "" {
		return edits, stays
	}
	carry := Change(old.Name, func(entry *live.Entry) error {
		entry.Login.State = state
		return nil
	})
	if hosts.Overlaps(host.KeepsLoginInEntry) { // in the legacy extension's file the tokens would only lie about
		carry.onlyFor = host.KeepsLoginInEntry
	}
	return append(edits, carry), stays
}

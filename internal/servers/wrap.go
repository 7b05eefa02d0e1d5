package servers

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
	"clinectl/internal/ui"
	"clinectl/platform"
)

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

// wrapping is one server on its way into the proxy.
type wrapping struct {
	old, now live.Entry
	started  probe.Result // zero unless it was started
	unset    []string     // its secrets that have no value
}

// Wrap makes servers run through the proxy, or changes the options of those that do.
func (m Manager) Wrap(ctx context.Context, opts WrapOptions) (wrapped Wrapped, err error) {
	if opts.Pick && (!m.Prompter.CanAsk() || opts.NoVerify) {
		return wrapped, diag.Usage("--interactive needs a terminal, and cannot go with --yes or --no-verify").
			WithHint("choose the tools with --allow-tool or --deny-tool")
	}
	files, err := m.Files()
	if err != nil {
		return wrapped, err
	}
	all, err := m.startWrapping(ctx, files, opts)
	if err != nil {
		return wrapped, err
	}
	request := Request{Scope: opts.Scope, NoVerify: opts.NoVerify, Secrets: m.NewSecrets()}
	var findings []diag.Finding
	for _, w := range all {
		if w.unset, err = request.Secrets.Missing(wrap.SecretNames(w.now.Server)...); err != nil {
			return wrapped, err
		}
		edit, said, err := m.wrapEdit(ctx, files, &w, opts)
		if err != nil {
			return wrapped, err
		}
		request.Edits, findings, wrapped.Names = append(request.Edits, edit), append(findings, said...), append(wrapped.Names, edit.Name)
		if listing := w.started.Listing; listing != nil {
			wrapped.Costs = append(wrapped.Costs, CostChange{edit.Name, CostOf(w.old, listing.Tools), CostOf(w.now, listing.Tools)})
		}
	}
	wrapped.Result, err = m.Save(ctx, request)
	wrapped.Findings = append(wrapped.Findings, m.heedConfig(findings)...)
	return wrapped, err
}

// startWrapping works out each entry's new options, and starts the servers whose tools those depend on.
func (m Manager) startWrapping(ctx context.Context, files live.Files, opts WrapOptions) ([]wrapping, error) {
	entries, err := m.Entries(opts.Selection)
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
		_, isKnown := Remembered(m.Env, running)
		needsTools := opts.Pick || len(newPatterns(old.Proxy, now.Proxy)) > 0 || now.Proxy.LockTools && !old.Proxy.LockTools ||
			!running.Disabled && (now.Proxy.OnDemand && (!old.Proxy.OnDemand || !isKnown) || now.Proxy.Tools != old.Proxy.Tools)
		if running.Wrapped = true; needsTools && notLive == nil && !opts.NoVerify {
			toStart, places = append(toStart, running), append(places, i)
		}
	}
	if len(toStart) == 0 {
		return all, nil
	}
	results, err := m.List(ctx, toStart)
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
func (m Manager) wrapEdit(ctx context.Context, files live.Files, w *wrapping, opts WrapOptions) (Edit, []diag.Finding, error) {
	name, listing := w.old.Name, w.started.Listing
	findings := m.wrapFindings(files, *w)
	err := m.confirmLifting(ctx, name, w.old.Proxy, w.now.Proxy)
	if err == nil && opts.Pick {
		err = m.pick(ctx, w)
	}
	if err == nil && w.now.Proxy.LockTools && !w.old.Proxy.LockTools {
		err = m.lock(files, w)
		findings = append(findings, ChangedTools(m.Env, files, w.started)...)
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
		edit.rewrite = func(data []byte) ([]byte, error) { return wrap.Wrap(m.Env, data, name, change) }
	}
	return edit.Seen(listing), findings, err
}

func (m Manager) pick(ctx context.Context, w *wrapping) (err error) {
	if w.started.Name = w.old.Name; w.started.Listing == nil {
		return cannotList(w.started, "see why with: clinectl mcp verify "+diag.Shell(w.old.Name))
	}
	deny, err := m.PickTools(ctx, w.now, w.started.Listing.Tools)
	if errors.Is(err, ui.ErrBack) {
		return diag.Refuse("declined; nothing was changed")
	}
	w.now.Proxy.AllowTools, w.now.Proxy.DenyTools = nil, deny
	return err
}

// lock holds the server to the tools that the person accepted, or else to those that it has now.
func (m Manager) lock(files live.Files, w *wrapping) error {
	tools, found, err := acceptedTools(m.Env, files, w.old.Name)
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

func (m Manager) wrapFindings(files live.Files, w wrapping) []diag.Finding {
	name, hosts := w.old.Name, files.Holding(w.old.Name).Hosts()
	if !w.old.Wrapped && w.now.Type != config.Stdio && len(w.now.Headers) == 0 && !w.old.IsLoggedIn() &&
		len(hosts.Without(host.KeepsLoginInEntry)) > 0 {
		m.Prompter.Warn("the legacy extension keeps OAuth logins outside its settings; if "+name+" has one, the proxy cannot use it",
			"log in again with: clinectl mcp login "+diag.Shell(name))
	}
	switch {
	case len(w.unset) > 0:
		return []diag.Finding{secretsUnset(name, w.unset, hosts)}
	case w.started.Listing != nil:
		return unmatchedFilters(name, newPatterns(w.old.Proxy, w.now.Proxy), w.started.Listing.Tools.Names())
	case w.started.Name != "" && w.now.Proxy.OnDemand:
		m.Prompter.Warn(name+" did not list its tools, so it starts with every task until it does",
			"see why with: clinectl mcp verify "+diag.Shell(name))
	}
	return nil
}

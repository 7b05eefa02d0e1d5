package servers

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
	ServerFlags ServerFlags         // a transport and headers for a URL
	Change      func(*wrap.Options) // sets the options that were given, and keeps the others
	Pick        bool                // let the person choose the tools
	NoVerify    bool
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
	before := humanize.Comma(int64(c.Before.Tokens))
	after := humanize.Comma(int64(c.After.Tokens))
	return fmt.Sprintf("about %s → %s tokens", before, after)
}

// wrapping is one server on its way into the proxy.
type wrapping struct {
	old, now live.Entry
	started  *probe.Result // nil unless it was started
}

func (w wrapping) toolList() *probe.ToolList {
	if w.started == nil {
		return nil
	}
	return w.started.ToolList
}

func (w wrapping) gainsLock() bool { return w.now.Proxy.LockTools && !w.old.Proxy.LockTools }

// Wrap makes servers run through the proxy, or changes the options of those that do.
// With All, a server that would fare worse stays as it is.
func (m Manager) Wrap(ctx context.Context, opts WrapOptions) (Wrapped, error) {
	if opts.Pick && (!m.Prompter.CanAsk() || opts.NoVerify) {
		return Wrapped{}, diag.Usage("--interactive needs a terminal, and cannot go with --yes or --no-verify").
			WithHint("choose the tools with --allow-tool or --deny-tool")
	}
	files, err := m.Files()
	if err != nil {
		return Wrapped{}, err
	}
	all, err := m.selectWrappings(opts)
	if err != nil {
		return Wrapped{}, err
	}
	if err := m.listBeforeWrapping(ctx, files, all, opts); err != nil {
		return Wrapped{}, err
	}
	request := Request{Scope: opts.Scope, NoVerify: opts.NoVerify, SkipFailing: opts.All}
	for i := range all {
		request.Questions = append(request.Questions, m.liftingQuestions(all[i])...)
		if err := m.chooseWrappedTools(ctx, files, &all[i], opts); err != nil {
			return Wrapped{}, err
		}
		request.Edits = append(request.Edits, m.wrapEdit(all[i], opts))
	}
	plan, err := m.Plan(ctx, request)
	if err != nil {
		return Wrapped{}, err
	}
	result, err := m.apply(ctx, plan)
	if err != nil {
		return Wrapped{}, err
	}
	return m.describeWrapped(plan, all, result), nil
}

// selectWrappings works out the entry that each selected server is to have.
func (m Manager) selectWrappings(opts WrapOptions) ([]wrapping, error) {
	entries, err := m.Entries(opts.Selection)
	if err != nil {
		return nil, err
	}
	all := make([]wrapping, len(entries))
	for i, old := range entries {
		now := old
		now.Server = old.Clone()
		now.Wrapped = true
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
	}
	return all, nil
}

// listBeforeWrapping starts the servers whose tools are needed, and that the check will not show
// in time or at all.
func (m Manager) listBeforeWrapping(
	ctx context.Context, files live.Files, all []wrapping, opts WrapOptions,
) error {
	var toStart []live.Entry
	var places []int
	for i, w := range all {
		// Of a project's server, only the copy that the person has accepted may be started.
		running, err := files.Entry(w.old.Name)
		if err != nil || opts.NoVerify {
			continue
		}
		if opts.Scope != Project {
			running.Server = w.now.Server
		}
		if opts.Pick || m.needsToolList(w, running) {
			running.Wrapped = true
			toStart = append(toStart, running)
			places = append(places, i)
		}
	}
	if len(toStart) == 0 {
		return nil
	}
	results, err := m.List(ctx, toStart)
	for i := range results {
		all[places[i]].started = &results[i]
	}
	return err
}

func (m Manager) needsToolList(w wrapping, running live.Entry) bool {
	if w.gainsLock() {
		return true
	}
	if running.Disabled { // the check passes it over, but a mistyped filter should still be found
		return len(newPatterns(w.old.Proxy, w.now.Proxy)) > 0
	}
	_, isKnown := Remembered(m.Env, running)
	return w.old.Proxy.OnDemand && w.now.Proxy.OnDemand && !isKnown
}

func (opts WrapOptions) relaunch(entry *live.Entry) error {
	if _, err := opts.ServerFlags.ApplyTo(&entry.Server); err != nil {
		return err
	}
	return CheckHeaders(entry.Server)
}

// chooseWrappedTools settles the options that depend on the server's tools.
func (m Manager) chooseWrappedTools(
	ctx context.Context, files live.Files, w *wrapping, opts WrapOptions,
) error {
	if opts.Pick {
		if err := m.pick(ctx, w); err != nil {
			return err
		}
	}
	if w.gainsLock() {
		return m.lock(files, w)
	}
	return nil
}

func (m Manager) wrapEdit(w wrapping, opts WrapOptions) Edit {
	name := w.old.Name
	changeOptions := func(options *wrap.Options) {
		opts.Change(options)
		if opts.Pick {
			options.AllowTools = nil
			options.DenyTools = w.now.Proxy.DenyTools
		}
		options.Locked = nil
		if options.LockTools {
			options.Locked = w.now.Proxy.Locked
		}
	}
	if opts.Scope == Project {
		return Change(name, func(entry *live.Entry) error {
			entry.Wrapped = true
			changeOptions(&entry.Proxy)
			return opts.relaunch(entry)
		}).Seen(w.toolList())
	}
	edit := Change(name, opts.relaunch)
	// This also points an entry that is wrapped already at this clinectl.
	edit.rewrite = func(data []byte) ([]byte, error) { return wrap.Wrap(m.Env, data, name, changeOptions) }
	return edit.Seen(w.toolList())
}

func (m Manager) pick(ctx context.Context, w *wrapping) error {
	if w.toolList() == nil {
		return w.cannotList("see why with: clinectl mcp verify " + diag.Shell(w.old.Name))
	}
	deny, err := m.PickTools(ctx, w.now, w.toolList().Tools)
	if errors.Is(err, ui.ErrBack) {
		return diag.Refuse("declined; nothing was changed")
	}
	w.now.Proxy.AllowTools = nil
	w.now.Proxy.DenyTools = deny
	return err
}

// lock holds the server to the tools that the person accepted, or else to those that it has now.
func (m Manager) lock(files live.Files, w *wrapping) error {
	tools, found, err := acceptedTools(m.Env, files, w.old.Name)
	if err != nil {
		return diag.Refuse("%w", err).
			WithHint("accept the tools anew with: clinectl mcp update %s", diag.Shell(w.old.Name))
	}
	if !found && w.toolList() == nil {
		return w.cannotList("a lock needs to see them once, so the server has to start, without --no-verify")
	}
	if !found {
		tools = w.toolList().Tools
	}
	w.now.Proxy.Locked = tools.Digests()
	return nil
}

func (w wrapping) cannotList(hint string) error {
	if w.started == nil {
		return cannotList(probe.Result{Name: w.old.Name}, hint)
	}
	return cannotList(*w.started, hint)
}

// describeWrapped adds the costs, and what the person may not expect of each server.
func (m Manager) describeWrapped(plan *Plan, all []wrapping, result Result) Wrapped {
	wrapped := Wrapped{Result: result}
	started := plan.started()
	for _, w := range all {
		name := w.old.Name
		if slices.Contains(result.Skipped, name) {
			continue
		}
		wrapped.Names = append(wrapped.Names, name)
		if checked := started[name]; checked != nil && w.toolList() == nil {
			w.started = checked
		}
		m.warnAboutWrapping(plan.files, w)
		toolList := w.toolList()
		if toolList == nil {
			continue
		}
		before := CostOn(m.Env, w.old, toolList.Tools)
		after := CostOn(m.Env, w.now, toolList.Tools)
		wrapped.Costs = append(wrapped.Costs, CostChange{Name: name, Before: before, After: after})
		findings := unmatchedFilters(name, newPatterns(w.old.Proxy, w.now.Proxy), toolList.Tools.Names())
		findings = append(findings, OfferFindings(m.Env, w.now, toolList.Tools)...)
		if w.gainsLock() && (m.DryRun || started[name] == nil) { // otherwise Commit has said it
			findings = append(findings, ChangedTools(m.Env, plan.files, *w.started)...)
		}
		wrapped.Findings = append(wrapped.Findings, m.heedConfig(findings)...)
	}
	return wrapped
}

func (m Manager) warnAboutWrapping(files live.Files, w wrapping) {
	name := w.old.Name
	mayHaveLogin := w.now.Type != config.Stdio && len(w.now.Headers) == 0 && !w.old.IsLoggedIn()
	inLegacyFile := len(files.Holding(name).Hosts().Without(host.KeepsLoginInEntry)) > 0
	if !w.old.Wrapped && mayHaveLogin && inLegacyFile {
		m.Prompter.Warn(
			"the legacy extension keeps OAuth logins outside its settings; if "+name+" has one, the proxy cannot use it",
			"log in again with: clinectl mcp login "+diag.Shell(name))
	}
	if w.started != nil && w.toolList() == nil && w.now.Proxy.OnDemand {
		m.Prompter.Warn(name+" did not list its tools, so it starts with every task until it does",
			"see why with: clinectl mcp verify "+diag.Shell(name))
	}
}

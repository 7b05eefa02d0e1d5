// Package wizard is mcp add as a conversation. It asks, and leaves checking and saving to package servers.
// So wherever the person stops, nothing has been written.
package wizard

import (
	"context"
	"errors"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/live"
	"clinectl/internal/ui"
	"clinectl/platform"
)

// answers are what the flags of mcp add say, and what the wizard fills in.
type answers struct {
	servers.SaveOptions
	Server  config.Server
	Guessed bool // the transport comes from the URL alone

	Login    config.Login  // the OAuth client that came with somebody else's entry
	LoginFor config.Server // that entry, since the client must not follow a change of origin

	Hidden  redact.Known    // what was typed as a credential, whatever it looks like
	Checked servers.Checked // what starting the server showed
	Wrapped bool            // the person took the offer of the proxy
	Deny    []string        // patterns for the tools that the person left out
}

// masked returns the server as it may be shown.
func (a answers) masked() config.Server { return a.Server.MapText(a.Hidden.Text).Masked() }

// wizard is one run of the conversation.
type wizard struct {
	ui.Console
	Env     platform.Env
	answers answers

	manager  servers.Manager
	given    servers.AddOptions // by the flags
	secrets  *secrets.Batch
	taken    []string      // the names of the servers that Cline has
	shown    config.Server // the last that was printed in full
	mayScope *bool
	replaces string // the taken name that the person agreed to replace
}

// Saved is what the conversation came to.
type Saved struct {
	All     servers.Added
	Unseen  servers.Added // without what the wizard has printed
	Command string        // the line that does the same
	Live    bool          // Cline's next task gets the server
}

// IsNeeded reports whether the options leave something to ask.
func IsNeeded(opts servers.AddOptions) bool {
	server, _, err := opts.Given()
	return err == nil && opts.From == "" && (opts.Name == "" || len(opts.Target) == 0 || hasPlaceholders(server))
}

// hasPlaceholders reports whether a server holds text that is meant to be replaced, such as <token>.
func hasPlaceholders(server config.Server) bool {
	d := draft.Draft{Server: server}
	d.FindPlaceholders()
	return len(d.Inputs) > 0
}

// Run asks for what the options lack, and saves the server once the person has seen it work and agreed.
func Run(ctx context.Context, console ui.Console, manager servers.Manager, opts servers.AddOptions) (Saved, error) {
	files, err := manager.Files()
	if err != nil {
		return Saved{}, err
	}
	w := wizard{Console: console, Env: manager.Env, manager: manager, given: opts, secrets: manager.NewSecrets(), taken: files.Names()}
	w.answers.SaveOptions = opts.SaveOptions
	if w.answers.Server, w.answers.Guessed, err = opts.Given(); err == nil {
		err = w.converse(ctx)
	}
	if errors.Is(err, context.Canceled) {
		w.Err.Line("Nothing was changed.")
	}
	if err != nil {
		return Saved{}, err
	}
	return w.save(ctx)
}

func (w *wizard) converse(ctx context.Context) error {
	if err := w.begin(ctx); err != nil {
		return err
	}
	for failed := false; ; {
		err := w.review(ctx, failed)
		if err == nil {
			err = w.finish(ctx)
		}
		if err == nil {
			return w.confirm(ctx)
		}
		if failed = !errors.Is(err, ui.ErrBack); failed && !errors.Is(err, errNotWorking) && !w.explain(err) {
			return err
		}
	}
}

// request is the answers as package servers takes them. It starts nothing: check has.
func (w *wizard) request() servers.Request {
	request := w.manager.NewRequest(w.answers.SaveOptions)
	put := servers.Put(w.answers.Server)
	if started := w.answers.Checked.Probe; started != nil {
		put = put.Seen(started.Listing)
	}
	var login config.Login
	if w.answers.LoginFor.SharesLogin(w.answers.Server) {
		login = w.answers.Login
	}
	request.NoVerify = true
	request.AddServer(put, login)
	if deny := w.answers.Deny; len(deny) > 0 || w.answers.Wrapped {
		request.Edits = append(request.Edits, servers.Change(put.Name, func(entry *live.Entry) error {
			entry.Wrapped, entry.Proxy.DenyTools = true, deny
			return nil
		}).Personal())
	}
	request.Secrets, request.Hidden, request.MayScope = w.secrets, w.answers.Hidden, w.mayScope
	return request
}

// check makes the server fit to save and, unless NoVerify, starts it.
func (w *wizard) check(ctx context.Context) (err error) {
	w.answers.Checked, w.answers.Wrapped, w.answers.Deny = servers.Checked{}, false, nil
	request := w.request()
	request.NoVerify = w.answers.NoVerify
	opts := servers.PrepareOptions{PinPath: w.given.PinPath, Guessed: w.answers.Guessed}
	server, err := w.manager.Prepare(ctx, request, w.answers.Server, opts)
	if err != nil {
		return err
	}
	if w.answers.Server = server; w.answers.NoVerify {
		return nil
	}
	// It is tried as the person's own, since its credentials have yet to move out of a project's way.
	request.Scope, request.IfTaken, request.Edits = servers.User, servers.Replace, []servers.Edit{servers.Put(server)}
	plan, err := w.manager.Plan(ctx, request)
	if err != nil {
		return err
	}
	if err = w.manager.Check(ctx, plan); len(plan.Checked) == 0 || err != nil && !plan.Checked[0].Refused {
		return err
	}
	w.answers.Checked, w.answers.Wrapped = plan.Checked[0], plan.Checked[0].ByProxy
	return ctx.Err()
}

func (w *wizard) preview(ctx context.Context) error {
	plan, err := w.manager.Plan(ctx, w.request())
	if err != nil {
		return err
	}
	w.mayScope = plan.MayScope
	changes, err := w.manager.Preview(plan)
	for _, change := range changes {
		w.Err.Diff(change.Diff)
	}
	return err
}

func (w *wizard) save(ctx context.Context) (Saved, error) {
	w.secrets.Keep(wrap.SecretNames(w.answers.Server))
	result, err := w.manager.Save(ctx, w.request())
	if err != nil {
		return Saved{}, err
	}
	seen := w.answers.Checked
	result.Findings = slices.DeleteFunc(result.Findings, func(f diag.Finding) bool {
		return slices.ContainsFunc(seen.Findings, func(old diag.Finding) bool { return old.Rule == f.Rule })
	})
	added := servers.Added{Result: result, Server: w.manager.Printable(w.answers.Server, w.answers.Hidden)}
	saved := Saved{All: added, Unseen: added, Command: w.answers.Command(), Live: !w.manager.DryRun && !result.Failed}
	if saved.All.Findings = diag.List(slices.Concat(seen.Findings, result.Findings)); seen.Probe != nil {
		saved.All.Verified = append(saved.All.Verified, servers.Verified{Result: *seen.Probe, Cost: w.answers.cost()})
	}
	return saved, nil
}

// errNotWorking sends the person back to the review, once the diagnosis is on the screen.
var errNotWorking = errors.New("the server works on no host")

// explain prints an error that another answer can mend, and reports whether it was one.
func (w *wizard) explain(err error) bool {
	known, ok := errors.AsType[*diag.Error](err)
	if !ok || errors.Is(err, context.Canceled) {
		return false
	}
	w.Err.Error(w.answers.Hidden.Text(err.Error()), known.Hint)
	return true
}

// finish takes a reviewed server as far as the diff.
func (w *wizard) finish(ctx context.Context) error {
	if err := w.askSecrets(ctx); err != nil {
		return err
	}
	if err := w.check(ctx); err != nil {
		return err
	}
	w.printChecked()
	if w.answers.Checked.Refused {
		return errNotWorking
	}
	before := w.answers
	err := w.offerFewerTools(ctx)
	if err == nil {
		err = w.offerApproval(ctx)
	}
	if err == nil {
		err = w.offerSecretStore(ctx)
	}
	if err == nil && !w.manager.DryRun { // a dry run ends with its own diff
		err = w.preview(ctx)
	}
	if err != nil { // the offers are made again after the next check
		w.answers = before
	}
	return err
}

func (w *wizard) printChecked() {
	checked, name := &w.answers.Checked, diag.Bold.Of(w.answers.Server.Name)
	switch {
	case checked.Refused:
		w.Err.Line("%s %s does not work yet.", diag.Red.Of("✗"), name)
	case checked.Probe != nil && len(checked.Probe.Where(diag.Yes)) > 0:
		tools := diag.Count(len(checked.Probe.Names), "tool")
		w.Err.Line("%s %s has %s, and starts on %s.", diag.Green.Of("✓"), name, tools, checked.Probe.Where(diag.Yes).String())
		w.Err.Some("  ", checked.Probe.Names)
		w.Err.Line("  %s", w.answers.cost().Sentence())
	}
	w.Err.Findings(checked.Findings)
}

func (w *wizard) confirm(ctx context.Context) error {
	if w.manager.DryRun {
		return nil
	}
	agreed, err := w.Confirm(ctx, "Save "+w.answers.Server.Name+"?", true)
	if err == nil && !agreed {
		return diag.Refuse("declined; nothing was changed")
	}
	return err
}

// Package wizard is mcp add as a conversation. It asks, and leaves checking and saving to package servers.
// So wherever the person stops, nothing has been written.
package wizard

import (
	"context"
	"errors"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers"
	"clinectl/internal/servers/draft"
	"clinectl/internal/ui"
	"clinectl/platform"
)

// answers are what the flags of mcp add say, and what the wizard fills in.
type answers struct {
	servers.SaveOptions
	Server  config.Server
	Listed  bool // it comes from a catalogue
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
	tried    *servers.Plan // the one that was checked first; nil under NoVerify
	plan     *servers.Plan // the one that is to be saved
	replaces string        // the taken name that the person agreed to replace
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
		failed = !errors.Is(err, ui.ErrBack)
		if failed && !errors.Is(err, errNotWorking) && !w.explain(err) {
			return err
		}
	}
}

// errNotWorking sends the person back to the review, once the diagnosis is on the screen.
var errNotWorking = errors.New("the server works on no host")

// explain prints an error that another answer can fix, and reports whether it was one.
func (w *wizard) explain(err error) bool {
	known, ok := errors.AsType[*diag.Error](err)
	if !ok || errors.Is(err, context.Canceled) {
		return false
	}
	w.Err.Error(w.answers.Hidden.Text(err.Error()), known.Hint)
	return true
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

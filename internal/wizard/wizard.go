// Package wizard is mcp add as a conversation. It only asks: the caller starts the server and shows
// the diff with the code that serves the flags, and saves the Plan afterwards. So wherever the person
// stops, nothing has been written.
package wizard

import (
	"context"
	"errors"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/install"
	"clinectl/internal/ui"
	"clinectl/platform"
)

// Plan is what the flags of mcp add say, and what the wizard fills in.
type Plan struct {
	Server                   config.Server
	Guessed                  bool // the transport comes from the URL alone
	Force, Project, NoVerify bool

	Secrets map[string]string // values to store with the server, by the names that it refers to
	Hidden  redact.Known      // what was typed as a credential, whatever it looks like
	Checked install.Checked   // what starting the server showed
}

// Resolved returns the server with the values of its new secrets in place, as they are not stored yet.
func (p Plan) Resolved() config.Server {
	var replacements []string
	for name, value := range p.Secrets {
		replacements = append(replacements, secrets.Reference(name), value)
	}
	return p.Server.MapText(strings.NewReplacer(replacements...).Replace)
}

// masked returns the server as it may be shown.
func (p Plan) masked() config.Server { return p.Server.MapText(p.Hidden.Text).Masked() }

// Wizard is one run of the conversation.
type Wizard struct {
	ui.Console
	Env    platform.Env
	Store  secrets.Store
	DryRun bool

	Plan       Plan     // as far as the flags gave it
	From       string   // the ID of a listing to start from
	SecretKeys []string // the variables or headers that --secret names
	Taken      []string // the names of the servers that Cline has

	// Show prints all that the server would run or dial.
	Show func(Plan)
	// Check makes the plan's server fit to save and, unless NoVerify, starts it and fills in Checked.
	Check func(context.Context, *Plan) error
	// Preview prints the diff that saving would make.
	Preview func(context.Context, Plan) error

	shown              config.Server // the last that Show printed
	replaces           string        // the taken name that the person agreed to replace
	force, neverVerify bool          // as the flags gave them
}

// HasPlaceholders reports whether a server holds text that is meant to be replaced, such as <token>.
func HasPlaceholders(server config.Server) bool {
	d := draft.Draft{Server: server}
	d.FindPlaceholders()
	return len(d.Inputs) > 0
}

// Run asks until there is a plan that the person has agreed to save.
func (w *Wizard) Run(ctx context.Context) (Plan, error) {
	w.Plan.Secrets, w.force, w.neverVerify = map[string]string{}, w.Plan.Force, w.Plan.NoVerify
	if err := w.begin(ctx); err != nil {
		return Plan{}, err
	}
	for failed := false; ; {
		err := w.review(ctx, failed)
		if err == nil {
			err = w.finish(ctx)
		}
		if err == nil {
			return w.Plan, w.confirm(ctx)
		}
		if failed = !errors.Is(err, ui.ErrBack); failed && !errors.Is(err, errNotWorking) && !w.explain(err) {
			return Plan{}, err
		}
	}
}

// errNotWorking sends the person back to the review, once the diagnosis is on the screen.
var errNotWorking = errors.New("the server works on no host")

// explain prints an error that another answer can mend, and reports whether it was one.
func (w *Wizard) explain(err error) bool {
	known, ok := errors.AsType[*diag.Error](err)
	if !ok || errors.Is(err, context.Canceled) {
		return false
	}
	w.Err.Error(w.Plan.Hidden.Text(err.Error()), known.Hint)
	return true
}

// finish takes a reviewed server as far as the diff.
func (w *Wizard) finish(ctx context.Context) error {
	if err := w.askSecrets(ctx); err != nil {
		return err
	}
	if err := w.Check(ctx, &w.Plan); err != nil {
		return err
	}
	w.printChecked()
	if w.Plan.Checked.Refused {
		return errNotWorking
	}
	plan := w.Plan
	err := w.offerApproval(ctx)
	if err == nil {
		err = w.offerSecretStore(ctx)
	}
	if err == nil && !w.DryRun { // a dry run ends with its own diff
		err = w.Preview(ctx, w.Plan)
	}
	if err != nil { // both offers are made again after the next check
		w.Plan = plan
	}
	return err
}

func (w *Wizard) printChecked() {
	checked, name := &w.Plan.Checked, diag.Bold.Of(w.Plan.Server.Name)
	for i, finding := range checked.Findings {
		checked.Findings[i].Message = w.Plan.Hidden.Text(finding.Message)
		checked.Findings[i].Hint = w.Plan.Hidden.Text(finding.Hint)
	}
	switch {
	case checked.Refused:
		w.Err.Line("%s %s does not work yet.", diag.Red.Of("✗"), name)
	case checked.Probe != nil && len(checked.Probe.Where(diag.Yes)) > 0:
		w.Err.Line("%s %s has %s, and starts on %s.", diag.Green.Of("✓"), name, diag.Count(len(checked.Probe.Names), "tool"), checked.Probe.Where(diag.Yes).String())
		w.Err.Words("  ", checked.Probe.Names)
	}
	w.Err.Findings(checked.Findings)
}

func (w *Wizard) offerApproval(ctx context.Context) error {
	server, result := &w.Plan.Server, w.Plan.Checked.Probe
	if result == nil || len(result.Tools) == 0 || len(server.AutoApprove) > 0 {
		return nil
	}
	menu := ui.Menu{
		Title: "Which tools may run without asking?", Back: true,
		Help: "None is the safe choice. Cline's editors read this list; its CLI does not.",
	}
	for _, tool := range result.Tools {
		option := ui.Option{Label: tool.Name, Detail: w.Plan.Hidden.Text(tool.Description)}
		if tool.ReadOnly {
			option.Detail = "(read-only) " + option.Detail
		}
		menu.Options = append(menu.Options, option)
	}
	ticked, err := w.SelectMany(ctx, menu)
	if err != nil {
		return err
	}
	for _, i := range ticked {
		server.AutoApprove = append(slices.Clip(server.AutoApprove), result.Tools[i].Name)
	}
	return nil
}

func (w *Wizard) confirm(ctx context.Context) error {
	if w.DryRun {
		return nil
	}
	agreed, err := w.Confirm(ctx, "Save "+w.Plan.Server.Name+"?", true)
	if err == nil && !agreed {
		return diag.Refuse("declined; nothing was changed")
	}
	return err
}

package cmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/servers/catalog"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/wrap"
	"clinectl/internal/ui"
)

// serverFromCatalog is mcp add --from: it completes a listing with what the command line gives and
// what the person answers, shows what will run, and gets consent. It also returns the values that the listing calls secret.
// For a project, whose file is committed, moved is not nil and takes the secret answers.
func (a *app) serverFromCatalog(ctx context.Context, id string, given config.Server, moved movedSecrets) (config.Server, redact.Known, error) {
	stop := a.Progress("Looking up " + id)
	listing, err := catalog.New(a.env).Find(ctx, id)
	stop()
	if err != nil {
		return config.Server{}, nil, err
	}
	listed, err := listing.Draft(given.Type)
	if err != nil {
		return config.Server{}, nil, err
	}
	if err := listed.Check(given.Env); err != nil {
		return config.Server{}, nil, diag.Usage("%w", err)
	}
	typed := append(listed.Secrets(given.Env), listed.Secrets(given.Headers)...)
	if moved != nil && len(typed) > 0 {
		return config.Server{}, nil, diag.Refuse("%s calls a value that you gave secret, and the project's file is for committing; nothing was written", listing.ID).
			WithHint("give it with --secret NAME in place of -e or --header")
	}
	a.keepFromHistory(typed)
	d := catalog.Customize(listed, given)
	if missing := d.Missing(); len(missing) > 0 && !a.canAsk() {
		return config.Server{}, nil, missingInputs(d, listing.ID, missing)
	}
	a.Err.Line("%s %s", diag.Bold.Of(strings.TrimSpace(listing.ID+" "+listing.Version)), diag.Dim.Of(listing.Homepage))
	answers, err := a.askInputs(ctx, d, false)
	if err == nil && moved != nil {
		err = moved.takeInputs(ctx, a.secrets(), d, answers)
	}
	if err != nil {
		return config.Server{}, nil, err
	}
	server := d.Fill(answers)
	if err := server.Validate(); err != nil {
		return config.Server{}, nil, diag.Refuse("%s: %w", listing.ID, err).WithHint("give -e only the names that the listing asks for; a remote server takes any other value as a --header")
	}
	hidden := slices.Concat(typed, d.Secrets(answers))
	a.showLaunch(server, hidden)
	for _, in := range d.Inputs {
		if !in.Required && in.Default == "" {
			a.Err.Line("%s", diag.Dim.Of("  optional: "+catalog.Flag(d, in)+"  "+in.Description))
		}
	}
	a.Err.Findings(d.Findings)
	a.warnUnmasked(server, hidden)
	return server, hidden, a.consentToRun(ctx, "Add it?")
}

func missingInputs(d draft.Draft, id string, missing []draft.Input) error {
	var questions, flags []string
	for _, in := range missing {
		questions, flags = append(questions, diag.SafeLine(in.Question())), append(flags, catalog.Flag(d, in))
	}
	hint := "add " + strings.Join(flags, " ")
	if slices.ContainsFunc(missing, func(in draft.Input) bool { return in.Secret }) {
		hint += "; --secret NAME keeps a value out of the settings file"
	}
	return diag.Usage("%s needs %s, and nothing may prompt\n%s", id, diag.Count(len(missing), "value"), strings.Join(questions, "\n")).WithHint("%s", hint)
}

// askInputs asks for the required inputs, where it may. With mayPass, an empty answer leaves one open.
func (a *app) askInputs(ctx context.Context, d draft.Draft, mayPass bool) (map[string]string, error) {
	answers := map[string]string{}
	for _, in := range d.Inputs {
		if !in.Required || !a.canAsk() {
			continue
		}
		question := ui.Question{Title: d.Server.Name + " needs " + in.Question(), Preset: in.Default, Hidden: in.Secret, Check: in.Check}
		if mayPass && in.Default == "" {
			question.Help = "Enter alone leaves it for later."
		} else {
			question.Check = func(answer string) error { return cmp.Or(ui.Required(answer), in.Check(answer)) }
		}
		answer, err := a.Input(ctx, question)
		if err != nil {
			return nil, err
		}
		if answer != "" {
			answers[in.ID] = answer
		}
	}
	return answers, nil
}

// showLaunch prints all that decides what a server runs or where it sends data.
func (a *app) showLaunch(outer config.Server, secret redact.Known) {
	inner := wrap.Inner(outer)
	server := inner
	if !a.reveal {
		server = server.MapText(masker(secret)).ForReview()
	}
	var d details
	d.addLaunch(server)
	if wrap.IsWrapped(outer) {
		d.add("through", outer.ForReview().Target())
	}
	d.add("approved", strings.Join(server.AutoApprove, ", "))
	if server.Disabled {
		d.add("state", "disabled")
	}
	d.print(a.Err, server.Name)
	a.noteMasked(inner, server)
}

// consentToRun is consent for servers that someone else wrote. A dry run starts none, so it needs no yes.
func (a *app) consentToRun(ctx context.Context, question string) error {
	if a.dryRun {
		return nil
	}
	return a.consent(ctx, question)
}

package servers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/catalog"
	"clinectl/internal/servers/draft"
	"clinectl/internal/ui"
)

// fromListing completes a catalogue's listing with what the command line gives and what the person answers, and shows what will run.
func (m Manager) fromListing(ctx context.Context, request *Request, opts AddOptions, given config.Server) (config.Server, error) {
	stop := m.Prompter.Progress("Looking up " + opts.From)
	listing, err := catalog.New(m.Env).Find(ctx, opts.From)
	stop()
	if err != nil {
		return given, err
	}
	d, err := m.customize(ctx, request, listing, given, opts.SecretKeys)
	if err != nil {
		return given, err
	}
	if missing := d.Missing(); len(missing) > 0 && !m.Prompter.CanAsk() {
		return given, missingInputs(d, listing.ID, missing)
	}
	m.Prompter.Say(diag.Bold.Of(strings.TrimSpace(listing.ID + " " + listing.Version + " " + listing.Homepage)))
	answers, err := m.askInputs(ctx, d, false)
	if err != nil {
		return given, err
	}
	request.protect(ctx, d, answers)
	server := d.Fill(answers)
	if err := server.Validate(); err != nil {
		return given, diag.Refuse("%s: %w", listing.ID, err).
			WithHint("give -e only the names that the listing asks for; a remote server takes any other value as a --header")
	}
	server = request.withListedSecretsStored(ctx, server)
	m.showListing(d, server, request)
	server.AutoApprove = opts.Approve
	question := Question{Kind: Consent, Text: "Add it?", Starts: []string{server.Name}}
	request.Questions = append(request.Questions, question)
	return server, nil
}

// customize lays the command line over a listing.
func (m Manager) customize(
	ctx context.Context, request *Request, listing catalog.Listing, given config.Server, keys []string,
) (draft.Draft, error) {
	listed, err := listing.Draft(given.Type)
	if err != nil {
		return listed, err
	}
	texts, err := m.askSecrets(ctx, request.Secrets, config.Server{Name: cmp.Or(given.Name, listed.Server.Name)}, keys)
	if err != nil {
		return listed, err
	}
	for key, text := range texts { // a variable fills the blank of its name, wherever that stands
		given.SetEnv(key, text)
	}
	if err := listed.Check(given.Env); err != nil {
		return listed, diag.Usage("%w", err)
	}
	request.Hidden = append(listed.Secrets(given.Env), listed.Secrets(given.Headers)...)
	request.listed = slices.Clone(request.Hidden)
	return catalog.Customize(listed, given), nil
}

func (m Manager) showListing(d draft.Draft, server config.Server, request *Request) {
	m.Prompter.Show(m.Review(server, request.Hidden))
	for _, in := range d.Inputs {
		if !in.Required && in.Default == "" {
			m.Prompter.Say(diag.Dim.Of("  optional: " + catalog.Flag(d, in) + "  " + in.Description))
		}
	}
	m.Prompter.Report(d.Findings)
}

func missingInputs(d draft.Draft, id string, missing []draft.Input) error {
	var questions, flags []string
	for _, in := range missing {
		questions = append(questions, diag.SafeLine(in.Question()))
		flags = append(flags, catalog.Flag(d, in))
	}
	hint := "add " + strings.Join(flags, " ")
	if slices.ContainsFunc(missing, func(in draft.Input) bool { return in.Secret }) {
		hint += "; --secret NAME reads a value from stdin"
	}
	return diag.Usage("%s needs %s, and nothing may prompt\n%s", id, diag.Count(len(missing), "value"), strings.Join(questions, "\n")).
		WithHint("%s", hint)
}

// askInputs asks for the required inputs, where it may. With mayPass, an empty answer leaves one open.
func (m Manager) askInputs(ctx context.Context, d draft.Draft, mayPass bool) (map[string]string, error) {
	answers := map[string]string{}
	for _, in := range d.Inputs {
		if !in.Required || !m.Prompter.CanAsk() {
			continue
		}
		question := ui.Question{Title: d.Server.Name + " needs " + in.Question(), Preset: in.Default, Hidden: in.Secret, Check: in.Check}
		if mayPass && in.Default == "" {
			question.Help = "Enter alone leaves it for later."
		} else {
			question.Check = func(answer string) error { return cmp.Or(ui.Required(answer), in.Check(answer)) }
		}
		answer, err := m.Prompter.Input(ctx, question)
		if err != nil {
			return nil, err
		}
		if answer != "" {
			answers[in.ID] = answer
		}
	}
	return answers, nil
}

// protect keeps those of the values, by input ID, that the draft calls secret off the screen.
// For a project, whose file is committed, it puts references in their place.
func (r *Request) protect(ctx context.Context, d draft.Draft, values map[string]string) {
	secret := d.Secrets(values)
	r.Hidden = append(r.Hidden, secret...)
	for _, in := range d.Inputs {
		if !in.Secret || !slices.Contains(secret, values[in.ID]) {
			continue
		}
		if r.Scope == Project {
			values[in.ID] = r.Secrets.Add(ctx, d.Server.Name, in.ID, values[in.ID])
		} else if in.Original == "" { // of a placeholder, clinectl has only guessed that it is secret
			r.listed = append(r.listed, values[in.ID])
		}
	}
}

// withListedSecretsStored moves a server's credentials to the store if its source calls one of them
// secret. Once saved in the clear, nothing would tell such a value from other settings.
func (r Request) withListedSecretsStored(ctx context.Context, server config.Server) config.Server {
	if slices.ContainsFunc(r.hiddenIn(server), func(value string) bool { return slices.Contains(r.listed, value) }) {
		return r.withSecretsStored(ctx, server)
	}
	return server
}

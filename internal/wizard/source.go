package wizard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/catalog"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/importer"
	"clinectl/internal/ui"
)

// choice is a line of a menu, with what choosing it does.
type choice struct {
	label, detail string
	run           func(context.Context) error
}

// choose shows a menu of choices and runs the chosen one.
func (w *wizard) choose(ctx context.Context, menu ui.Menu, choices []choice) error {
	for _, c := range choices {
		menu.Options = append(menu.Options, ui.Option{Label: c.label, Detail: c.detail})
	}
	chosen, err := w.Select(ctx, menu)
	if err != nil {
		return err
	}
	return choices[chosen].run(ctx)
}

// begin leaves a whole server with a name among the answers.
func (w *wizard) begin(ctx context.Context) error {
	given := w.answers.Server
	switch {
	case w.given.From != "":
		return w.fromID(ctx)
	case given.Command != "" || given.URL != "":
		return w.adoptTyped(ctx, given, false)
	}
	menu := ui.Menu{Title: "Add an MCP server to Cline", Help: "Nothing is saved until you have seen it work and said yes."}
	sources := w.sources()
	if given.Name != "" {
		menu.Title = "Add " + given.Name + " to Cline"
	}
	for start := w.answers; ; w.answers = start {
		if err := w.choose(ctx, menu, sources); !errors.Is(err, ui.ErrBack) && !w.explain(err) {
			return err
		}
	}
}

func (w *wizard) sources() []choice {
	sources := []choice{
		{"Run a command", "such as npx, uvx or docker", w.fromCommand},
		{"Connect to a URL", "a server that is already running", w.fromURL},
		{"Paste a snippet", "the JSON or TOML from a README", w.fromSnippet},
		{"Search the catalogues", "Cline's marketplace and the MCP Registry", w.fromSearch},
	}
	var titles []string
	var servers []choice
	for _, found := range importer.Discover(w.Env) {
		titles = append(titles, found.Client.Title)
		servers = append(servers, w.serverChoices(found, found.Client.Title+": ")...)
	}
	if len(servers) == 0 {
		return sources
	}
	return append(sources, choice{
		"Copy from another client", diag.Count(len(servers), "server") + " in " + strings.Join(titles, ", "),
		func(ctx context.Context) error { return w.chooseServer(ctx, servers) },
	})
}

func (w *wizard) fromCommand(ctx context.Context) error { return w.fromTarget(ctx, config.Stdio) }

func (w *wizard) fromURL(ctx context.Context) error { return w.fromTarget(ctx, config.StreamableHTTP) }

func (w *wizard) fromTarget(ctx context.Context, kind config.Transport) error {
	server, err := w.askTarget(ctx, kind)
	if err != nil {
		return err
	}
	return w.adoptTarget(ctx, server)
}

// adoptTarget starts from a command or URL that was asked for. Only --transport says what a URL speaks.
func (w *wizard) adoptTarget(ctx context.Context, server config.Server) error {
	given := w.answers.Server.Type
	w.answers.Guessed = server.URL != ""
	if w.answers.Guessed && given != "" && given != config.Stdio {
		server.Type = given
		w.answers.Guessed = false
	}
	return w.adoptTyped(ctx, server, true)
}

func (w *wizard) fromSnippet(ctx context.Context) error {
	var found importer.Import
	var typed config.Server
	_, err := w.Paste(ctx, ui.Question{
		Title: "Paste the server's settings", Back: true,
		Help: "The JSON or TOML for any client, or one command line.",
		Check: func(text string) (err error) {
			line, sole := importer.SoleLine(text)
			words := strings.Fields(strings.TrimPrefix(line, "$ "))
			if sole && !strings.Contains(line, "mcp_servers") && !importer.IsJSONInstallLine(words) {
				typed, err = w.withTarget(line, config.Stdio, strings.NewReplacer())
				return err
			}
			typed = config.Server{}
			if found, err = importer.Parse(w.Env, "", []byte(text), importer.Client{}); err != nil || len(found.Servers) > 0 {
				return err
			}
			if len(found.Findings) > 0 {
				return errors.New(found.Findings[0].Message)
			}
			return errors.New("there is no server in this text")
		},
	})
	if err != nil {
		return err
	}
	if typed.Type != "" {
		return w.adoptTarget(ctx, typed)
	}
	w.Err.Findings(found.Findings)
	servers := w.serverChoices(found, "")
	if len(servers) == 1 {
		return servers[0].run(ctx)
	}
	return w.chooseServer(ctx, servers)
}

func (w *wizard) serverChoices(found importer.Import, origin string) []choice {
	choices := make([]choice, len(found.Servers))
	for i, d := range found.Servers {
		choices[i] = choice{d.Server.Name, origin + d.Fill(nil).Masked().Target(), func(ctx context.Context) error {
			return w.adopt(ctx, d, true)
		}}
	}
	return choices
}

func (w *wizard) chooseServer(ctx context.Context, servers []choice) error {
	return w.choose(ctx, ui.Menu{Title: "Which server?", Help: "To take them all, use: clinectl mcp import", Back: true}, servers)
}

func (w *wizard) fromSearch(ctx context.Context) error {
	question := ui.Question{Title: "Search for", Help: "A product or a job, such as postgres or browser.", Preset: w.answers.Server.Name,
		Check: ui.Required, Back: true}
	for {
		query, err := w.Input(ctx, question)
		if err != nil {
			return err
		}
		question.Preset = query
		if err := w.search(ctx, query); !errors.Is(err, ui.ErrBack) && !w.explain(err) {
			return err
		}
	}
}

func (w *wizard) search(ctx context.Context, query string) error {
	stop := w.Progress("Searching for " + query)
	results, err := catalog.New(w.Env).Search(ctx, query)
	stop()
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	w.Err.Findings(results.Findings)
	var choices []choice
	for _, listing := range slices.DeleteFunc(results.Servers, func(l catalog.Listing) bool { return len(l.Transports) == 0 }) {
		detail := listing.Description
		if listing.Deprecated {
			detail = "(deprecated) " + detail
		}
		choices = append(choices, choice{listing.ID, detail, func(ctx context.Context) error { return w.adoptListing(ctx, listing, true) }})
	}
	if len(choices) == 0 {
		w.Err.Line("No server that clinectl can install matches %s. Try fewer words.", strconv.Quote(query))
		return ui.ErrBack
	}
	return w.choose(ctx, ui.Menu{Title: fmt.Sprintf("%s for %q", diag.Count(len(choices), "server"), query), Back: true}, choices)
}

func (w *wizard) fromID(ctx context.Context) error {
	stop := w.Progress("Looking up " + w.given.From)
	listing, err := catalog.New(w.Env).Find(ctx, w.given.From)
	stop()
	if err != nil {
		return err
	}
	return w.adoptListing(ctx, listing, false)
}

func (w *wizard) adoptListing(ctx context.Context, listing catalog.Listing, back bool) error {
	d, err := listing.Draft(w.answers.Server.Type)
	if err != nil {
		return err
	}
	w.answers.Listed = true
	w.Err.Line("%s %s", diag.Bold.Of(strings.TrimSpace(listing.ID+" "+listing.Version)), diag.Dim.Of(listing.Homepage))
	return w.adopt(ctx, d, back)
}

// adoptTyped starts from a server that already has what the flags gave.
func (w *wizard) adoptTyped(ctx context.Context, server config.Server, back bool) error {
	d := draft.Draft{Server: server}
	d.FindPlaceholders()
	d.Server.Name = cmp.Or(server.Name, draft.NameFor(server))
	return w.complete(ctx, d, back)
}

// adopt starts from somebody else's entry, with what the flags gave laid over it. Its approvals do not carry over.
func (w *wizard) adopt(ctx context.Context, d draft.Draft, back bool) error {
	given := w.answers.Server
	w.answers.Hidden = slices.Concat(w.answers.Hidden, d.Secrets(given.Env))
	d = catalog.Customize(d, given)
	d.Server.AutoApprove = given.AutoApprove
	d.Server.Disabled = false
	w.answers.Login = d.Login
	w.answers.LoginFor = d.Server
	if _, secret := d.Login.ClientCredentials(); secret != "" {
		w.answers.Hidden = append(w.answers.Hidden, secret)
	}
	w.Err.Findings(d.Findings)
	return w.complete(ctx, d, back)
}

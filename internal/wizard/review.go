package wizard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/servers"
	"clinectl/internal/servers/draft"
	"clinectl/internal/ui"
)

// clearWord empties a setting. An empty answer cannot: in a plain prompt it keeps the preset.
const clearWord = "-"

// review lets the person change any part of the server, until they choose to go on. Nothing runs before that.
func (w *wizard) review(ctx context.Context, failed bool) error {
	w.showIfChanged()
	for done := false; !done; {
		goOn := func(noVerify bool) func(context.Context) error {
			return func(context.Context) error {
				done = true
				w.answers.NoVerify = noVerify
				return nil
			}
		}
		menu := ui.Menu{Title: "Go on, or change something first"}
		first := choice{"Start it and check it", "", goOn(w.given.NoVerify)}
		switch {
		case failed:
			menu.Title = "Change something, then try again"
			first.label = "Try again"
		case w.given.NoVerify:
			first.label = "Go on without checking it"
		case w.answers.Server.Type != config.Stdio:
			first.label = "Connect and check it"
		}
		choices := append([]choice{first}, w.edits()...)
		if failed && w.answers.Checked.Refused {
			choices = append(choices, choice{"Save it unchecked", "Cline will not get its tools as it is", goOn(true)})
		}
		if err := w.choose(ctx, menu, choices); err != nil && !errors.Is(err, ui.ErrBack) {
			return err
		}
	}
	w.showIfChanged()
	return nil
}

// showIfChanged prints in full what the menu may have to cut short.
func (w *wizard) showIfChanged() {
	if !w.shown.SameLaunch(w.answers.Server) {
		w.manager.Prompter.Show(w.manager.Review(w.answers.Server, w.answers.Hidden))
		w.shown = w.answers.Server.Clone()
	}
}

func (w *wizard) edits() []choice {
	server := w.answers.masked()
	var edits []choice
	if server.Type == config.Stdio {
		edits = append([]choice{{"Command", server.Target(), w.editTarget}}, w.pairEdits(server)...)
		edits = append(edits, choice{"Working folder", cmp.Or(w.Env.Short(server.Cwd), "not set"), w.editFolder})
	} else {
		transport := string(server.Type)
		if w.answers.Guessed && !w.given.NoVerify {
			transport = "found out when connecting"
		}
		edits = append([]choice{{"URL", server.URL, w.editTarget}}, w.pairEdits(server)...)
		edits = append(edits, choice{"Transport", transport, w.editTransport})
	}
	edits = append(edits,
		choice{"Timeout", w.timeout() + " seconds", w.editTimeout},
		choice{"Name", server.Name, func(ctx context.Context) error { return w.askName(ctx, false, true) }})
	if _, inProject := w.Env.ProjectRoot(); inProject {
		whose := map[servers.Scope]string{servers.Project: "the project", servers.Local: "only me, in this project"}[w.answers.Scope]
		edits = append(edits, choice{"Saved for", cmp.Or(whose, "only me"), w.editScope})
	}
	return edits
}

func (w *wizard) editTarget(ctx context.Context) error {
	old := w.answers.Server
	server, err := w.askTarget(ctx, old.Type)
	if err != nil {
		return err
	}
	if server.URL != "" && old.URL != "" && !w.answers.Guessed {
		server.Type = old.Type
	} else {
		w.answers.Guessed = server.URL != ""
	}
	d := draft.Draft{Server: server}
	if !hasPlaceholders(old) { // those were left on purpose
		d.FindPlaceholders()
	}
	return w.fill(ctx, d, true)
}

func (w *wizard) editFolder(ctx context.Context) error {
	folder, err := w.Input(ctx, ui.Question{
		Title: "Working folder", Help: "Where Cline starts the command; " + clearWord + " leaves that to Cline.",
		Preset: cmp.Or(w.answers.Server.Cwd, w.Env.Dir), Back: true,
		Check: func(folder string) error {
			info, err := os.Stat(w.Env.Abs(servers.ExpandHome(w.Env, folder)))
			isFolder := err == nil && info.IsDir()
			if folder != clearWord && !isFolder {
				return fmt.Errorf("there is no folder %s", folder)
			}
			return nil
		},
	})
	switch {
	case err != nil:
	case folder == clearWord || folder == "":
		w.answers.Server.Cwd = ""
	default:
		w.answers.Server.Cwd = w.Env.Abs(servers.ExpandHome(w.Env, folder))
	}
	return err
}

func (w *wizard) timeout() string {
	return strconv.FormatFloat(cmp.Or(w.answers.Server.Timeout, host.DefaultTimeout), 'f', -1, 64)
}

func (w *wizard) editTimeout(ctx context.Context) error {
	var seconds float64
	_, err := w.Input(ctx, ui.Question{
		Title: "Timeout in seconds", Help: "How long Cline waits for the server to start, and for each call.",
		Preset: w.timeout(), Back: true,
		Check: func(text string) (err error) {
			seconds, err = config.ParseTimeout(text)
			return err
		},
	})
	if err == nil {
		w.answers.Server.Timeout = seconds
	}
	return err
}

func (w *wizard) editTransport(ctx context.Context) error {
	use := func(transport config.Transport, guessed bool) func(context.Context) error {
		return func(context.Context) error {
			w.answers.Server.Type = transport
			w.answers.Guessed = guessed
			return nil
		}
	}
	return w.choose(ctx, ui.Menu{Title: "Which transport does the server speak?", Back: true}, []choice{
		{"Find out", "", use(config.GuessTransport(w.answers.Server.URL), true)},
		{"Streamable HTTP", "the current one", use(config.StreamableHTTP, false)},
		{"SSE", "the older one", use(config.SSE, false)},
	})
}

func (w *wizard) editScope(ctx context.Context) error {
	chosen, err := w.Select(ctx, ui.Menu{Title: "Who gets this server?", Back: true, Options: []ui.Option{
		{Label: "Only me", Detail: "in Cline's own settings"},
		{Label: "The project", Detail: "also in .cline/mcp.json, to commit; credentials stay out"},
		{Label: "Only me, in this project", Detail: "nothing goes into the repository"},
	}})
	if err == nil {
		w.answers.Scope = []servers.Scope{servers.User, servers.Project, servers.Local}[chosen]
	}
	return err
}

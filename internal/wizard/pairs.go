package wizard

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/servers"
	"clinectl/internal/ui"
)

// pairs are a command's variables or a URL's headers.
type pairs struct {
	noun, example string
	values        map[string]string
	valid         func(name string) bool
	set           func(server *config.Server, name, value string)
}

func pairsOf(server config.Server) pairs {
	if server.Type != config.Stdio {
		return pairs{"header", "Authorization or X-API-Key", server.Headers, httpguts.ValidHeaderFieldName, (*config.Server).SetHeader}
	}
	return pairs{"variable", "API_KEY", server.Env, func(name string) bool {
		parsed, _, err := config.ParseEnv(name + "=")
		return err == nil && parsed == name
	}, (*config.Server).SetEnv}
}

func (w *wizard) pairEdits(masked config.Server) []choice {
	pairs := pairsOf(masked)
	var edits []choice
	for _, name := range slices.Sorted(maps.Keys(pairs.values)) {
		edits = append(edits, choice{name, pairs.values[name], func(ctx context.Context) error { return w.editPair(ctx, name) }})
	}
	return append(edits, choice{"Add a " + pairs.noun, "such as " + pairs.example, w.addPair})
}

func (w *wizard) addPair(ctx context.Context) error {
	pairs := pairsOf(w.answers.Server)
	name, err := w.Input(ctx, ui.Question{
		Title: "Name of the " + pairs.noun, Help: "Such as " + pairs.example + ". Its value comes next.", Back: true,
		Check: func(name string) error {
			if !pairs.valid(name) {
				return fmt.Errorf("give the %s's name alone, in one word", pairs.noun)
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	return w.editPair(ctx, name)
}

func (w *wizard) editPair(ctx context.Context, name string) error {
	pairs := pairsOf(w.answers.Server)
	old, exists := pairs.values[name]
	// The way to change a secret that was just typed is to type it again.
	if names := wrap.SecretNames(config.Server{Args: []string{old}}); len(names) == 1 && w.secrets.Values[names[0]] != "" {
		return w.askSecret(ctx, names[0])
	}
	question := ui.Question{Title: "Value of " + name, Back: true, Hidden: redact.IsSecretName(name) ||
		pairsOf(w.answers.masked()).values[name] != old}
	var help []string
	if strings.EqualFold(name, "Authorization") {
		help = append(help, "Most servers want Bearer, a space, then the token.")
	}
	switch {
	case !exists:
		question.Check = ui.Required
	case question.Hidden:
		help = append(help, "Enter alone keeps it; "+clearWord+" removes it.")
	default:
		question.Preset = old
		help = append(help, clearWord+" removes it.")
	}
	question.Help = strings.Join(help, " ")
	value, err := w.Input(ctx, question)
	switch {
	case err != nil || value == old || value == "" && question.Hidden:
	case value == clearWord:
		delete(pairs.values, name)
	case question.Hidden:
		pairs.set(&w.answers.Server, name, value)
		if _, credential := redact.SplitScheme(value); !strings.Contains(credential, "${") {
			w.answers.Hidden = append(w.answers.Hidden, credential)
		}
	default:
		pairs.set(&w.answers.Server, name, servers.ExpandHome(w.Env, value))
	}
	return err
}

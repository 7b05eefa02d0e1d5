package wizard

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/wrap"
	"clinectl/internal/ui"
)

// unnamedKey ends the name of a secret that no variable or header names.
const unnamedKey = "secret"

// referToSecrets makes each --secret key refer to a secret, whether it names a blank, a variable or a header.
func (w *Wizard) referToSecrets(d draft.Draft) draft.Draft {
	d.Server = d.Server.Clone()
	for _, key := range w.SecretKeys {
		name := secrets.SuggestName(d.Server.Name, key)
		reference := secrets.Reference(name)
		w.Plan.Secrets[name] = "" // asked for later, even if one is stored
		if d.Has(key) {
			d = d.With(map[string]string{key: reference})
		} else {
			pairsOf(d.Server).set(&d.Server, key, reference)
		}
	}
	return d
}

// askSecrets gets a value for each secret that --secret names, or that the server refers to and that has none.
func (w *Wizard) askSecrets(ctx context.Context) error {
	names := wrap.SecretNames(w.Plan.Server)
	maps.DeleteFunc(w.Plan.Secrets, func(name, _ string) bool { return !slices.Contains(names, name) })
	if len(names) == 0 {
		return nil
	}
	missing, err := w.Store.Missing(names...)
	for _, name := range names {
		if value, fresh := w.Plan.Secrets[name]; err == nil && value == "" && (fresh || slices.Contains(missing, name)) {
			err = w.askSecret(ctx, name)
		}
	}
	return err
}

func (w *Wizard) askSecret(ctx context.Context, name string) error {
	value, err := w.Input(ctx, ui.Question{
		Title: "Value of the secret " + name, Help: "It is stored only when you save the server.",
		Hidden: true, Check: ui.Required, Back: true,
	})
	if err == nil {
		w.Plan.Secrets[name], w.Plan.Hidden = value, append(w.Plan.Hidden, value)
	}
	return err
}

// offerSecretStore offers to keep the server's credentials out of the settings file. A project's file never gets them.
func (w *Wizard) offerSecretStore(ctx context.Context) error {
	stored, err := w.Store.Names()
	if err != nil {
		return err
	}
	server, values := extract(w.Plan, slices.Concat(stored, wrap.SecretNames(w.Plan.Server)))
	// Cline logs in only to a server that it dials itself.
	if login := w.Plan.Checked.Probe != nil && w.Plan.Checked.Probe.Login; len(values) == 0 || login && !w.Plan.Project {
		return nil
	}
	move := func(context.Context) error {
		maps.Copy(values, w.Plan.Secrets)
		w.Plan.Server, w.Plan.Secrets = server, values
		return nil
	}
	if w.Plan.Project {
		return move(ctx)
	}
	var keys []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		key := name[strings.LastIndex(name, ".")+1:]
		if key == unnamedKey {
			key = "the hidden value"
		}
		keys = append(keys, key)
	}
	return w.choose(ctx, ui.Menu{
		Title: "Where should " + strings.Join(keys, " and ") + " be kept?", Back: true,
		Help: "Without a system keychain, clinectl uses a file that only you can read.",
	}, []choice{
		{"In Cline's settings file", "as plain text, the way Cline keeps it", func(context.Context) error { return nil }},
		{"In the keychain", "Cline then starts the server through clinectl", move},
	})
}

// extract is secrets.Extract that also moves a value which only the person or a listing called secret.
func extract(plan Plan, taken []string) (config.Server, map[string]string) {
	server, values := secrets.Extract(plan.Server, taken...)
	for _, pairs := range []map[string]string{server.Env, server.Headers} {
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			if scheme, value := redact.SplitScheme(pairs[key]); slices.Contains(plan.Hidden, value) && !strings.Contains(value, "${") {
				name := secrets.SuggestName(server.Name, key, slices.AppendSeq(slices.Clone(taken), maps.Keys(values))...)
				pairs[key], values[name] = scheme+secrets.Reference(name), value
			}
		}
	}
	// The rest stand in an argument, in the URL, or amid other text.
	typedForStore := slices.Collect(maps.Values(plan.Secrets))
	for _, value := range plan.Hidden {
		if slices.Contains(typedForStore, value) {
			continue // it filled no blank
		}
		name := secrets.SuggestName(server.Name, unnamedKey, slices.AppendSeq(slices.Clone(taken), maps.Keys(values))...)
		server = server.MapText(func(text string) string {
			replaced := replaceOutsideReferences(text, value, secrets.Reference(name))
			if replaced != text {
				values[name] = value
			}
			return replaced
		})
	}
	return server, values
}

// replaceOutsideReferences replaces value where it stands as a word of its own, so that the password "node" leaves "nodejs" alone.
func replaceOutsideReferences(text, value, replacement string) string {
	if value == "" || strings.Contains(value, "${") {
		return text
	}
	pattern := regexp.MustCompile(`\$\{[^}]*\}|(^|[=:/ ])` + regexp.QuoteMeta(strings.ToValidUTF8(value, "")) + `($|[&@/ ])`)
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "${") {
			return match
		}
		return strings.Replace(match, value, replacement, 1)
	})
}

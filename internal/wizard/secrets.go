package wizard

import (
	"context"
	"slices"
	"strings"

	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/servers"
	"clinectl/internal/servers/draft"
	"clinectl/internal/ui"
	"clinectl/platform"
)

// referToSecrets makes each --secret key refer to a secret.
func (w *wizard) referToSecrets(d draft.Draft) draft.Draft {
	references := map[string]string{}
	for _, key := range w.answers.SecretKeys {
		name := w.secrets.Name(d.Server.Name, key, "")
		references[key] = secrets.Reference(name)
		w.secrets.Put(name, "") // asked for later, even if one is stored
	}
	return servers.PlaceSecrets(d, references)
}

// askSecrets gets a value for each secret that --secret names, or that the server refers to and that has none.
func (w *wizard) askSecrets(ctx context.Context) error {
	names := wrap.SecretNames(w.answers.Server)
	w.secrets.Keep(names)
	missing, err := w.secrets.Missing(w.secrets.OwnerOf(w.answers.Server.Name), names...)
	missing = slices.DeleteFunc(missing, w.secrets.IsGeneral) // naming one is enough to get it
	for _, name := range names {
		value, fresh := w.secrets.Values[name]
		needsValue := value == "" && (fresh || slices.Contains(missing, name))
		if err == nil && needsValue {
			err = w.askSecret(ctx, name)
		}
	}
	return err
}

func (w *wizard) askSecret(ctx context.Context, name string) error {
	value, err := w.Input(ctx, ui.Question{
		Title: "Value of the secret " + name, Help: "It is stored only when you save the server.",
		Hidden: true, Check: ui.Required, Back: true,
	})
	if err == nil {
		w.secrets.Put(name, value)
		w.answers.Hidden = append(w.answers.Hidden, value)
	}
	return err
}

// offerSecretStore offers to keep the server's credentials out of the settings file.
// For a server that runs through clinectl anyway, or whose listing calls a value secret,
// there is nothing to ask.
func (w *wizard) offerSecretStore(ctx context.Context) error {
	// A value that was typed for the store filled no blank, so where it also stands in the entry, it is another word.
	inEntry := slices.Clone(w.answers.Hidden)
	for _, value := range w.secrets.Values {
		inEntry = slices.DeleteFunc(inEntry, func(hidden string) bool { return hidden == value })
	}
	server := w.secrets.Extract(ctx, w.answers.Server, inEntry)
	referred := wrap.SecretNames(w.answers.Server)
	var keys []string
	for _, name := range wrap.SecretNames(server) {
		if key := name[strings.LastIndex(name, ".")+1:]; key == secrets.UnnamedKey && !slices.Contains(referred, name) {
			keys = append(keys, "the hidden value")
		} else if !slices.Contains(referred, name) {
			keys = append(keys, key)
		}
	}
	move := func(context.Context) error {
		w.answers.Server = server
		return nil
	}
	switch {
	case w.answers.runsThroughClinectl(w.Env), w.answers.Listed && len(inEntry) > 0:
		return move(ctx)
	case len(keys) == 0, w.manager.Choices().StoreCredentials: // the check then moves them
		return nil
	case w.answers.Checked.Probe != nil && w.answers.Checked.Probe.Login: // Cline logs in only to a server that it dials itself
		return nil
	}
	menu := ui.Menu{
		Title: "Where should " + strings.Join(keys, " and ") + " be kept?", Back: true,
		Help: "Without a system keychain, clinectl uses a file that only you can read.",
	}
	return w.choose(ctx, menu, []choice{
		{"In Cline's settings file", "as plain text, the way Cline keeps it", func(context.Context) error { return nil }},
		{"In the keychain", "Cline then starts the server through clinectl", move},
	})
}

func (a answers) runsThroughClinectl(env platform.Env) bool {
	isScoped := a.Scope == servers.Project || a.Scope == servers.Local
	return isScoped || a.Wrapped || len(a.Deny) > 0 || wrap.Needed(env, a.Server)
}

package servers

import (
	"context"
	"maps"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/draft"
)

// CheckSecretKeys refuses a value that was typed where only a name belongs.
func CheckSecretKeys(keys []string) error {
	if slices.ContainsFunc(keys, func(key string) bool { return key == "" || strings.Contains(key, "=") }) {
		return diag.Usage("--secret takes a name alone: the value comes from a prompt or stdin")
	}
	return nil
}

// askSecrets gets the value of each key for a server. It returns the text that is to stand under each key.
func (m Manager) askSecrets(
	ctx context.Context, pending *secrets.Batch, server config.Server, keys []string,
) (map[string]string, error) {
	mayRead := m.Prompter.CanAsk() && !m.DryRun || len(keys) == 1 && !m.Prompter.InIsTerminal()
	texts := map[string]string{}
	for _, key := range keys {
		scheme, current := secretUnder(server, key)
		name := pending.Name(server.Name, key, current)
		value := ""
		var err error
		if mayRead {
			if value, err = m.Prompter.Secret(ctx, name); err != nil {
				return nil, err
			}
		}
		if value != "" {
			texts[key] = putSecret(pending, name, scheme, value)
			continue
		}
		if name, err = m.storedSecret(ctx, pending, pending.OwnerOf(server.Name), name, key); err != nil {
			return nil, err
		}
		texts[key] = scheme + secrets.Reference(name)
	}
	return texts, nil
}

// storedSecret returns the secret for a key that got no value: the server's own, or else one that
// is named like the key.
func (m Manager) storedSecret(
	ctx context.Context, pending *secrets.Batch, owner secrets.Owner, own, key string,
) (string, error) {
	for _, name := range []string{own, key} {
		pending.OfferGeneral(ctx, owner, name, name == key)
		missing, err := pending.Missing(owner, name)
		if err != nil {
			return "", err
		}
		if len(missing) == 0 {
			m.say("No value was given for %s, so the server gets the stored secret %s.", key, name)
			return name, nil
		}
	}
	return own, nil
}

// putSecret gives a secret a value, and returns the text that refers to it. Scheme is the "Bearer " that stood before the old reference.
func putSecret(pending *secrets.Batch, name, scheme, value string) string {
	if typed, rest := redact.SplitScheme(value); scheme != "" && typed != "" {
		scheme = typed
		value = rest
	}
	pending.Put(name, value)
	return scheme + secrets.Reference(name)
}

// secretUnder returns the secret that is the whole value of a key, but for a scheme such as "Bearer".
func secretUnder(server config.Server, key string) (scheme, name string) {
	text, _ := valueUnder(server, key)
	scheme, rest := redact.SplitScheme(text)
	if names := wrap.SecretNames(config.Server{Args: []string{rest}}); len(names) == 1 && rest == secrets.Reference(names[0]) {
		return scheme, names[0]
	}
	return "", ""
}

// valueUnder returns what a server has under a key: a variable, a header, or the value of an option such as --api-key.
func valueUnder(server config.Server, key string) (value string, found bool) {
	value, found = server.Env[key]
	if found {
		return value, true
	}
	for name, value := range server.Headers {
		if strings.EqualFold(name, key) {
			return value, true
		}
	}
	i, prefix := optionValue(server.Args, key)
	if i >= 0 && i < len(server.Args) {
		value = server.Args[i][len(prefix):]
	}
	return value, i >= 0
}

// optionValue returns where the value of --key stands in args, or would stand, and what precedes it in that argument.
func optionValue(args []string, key string) (index int, prefix string) {
	option := "--" + strings.TrimLeft(key, "-")
	for i, arg := range args {
		if arg == option {
			return i + 1, ""
		}
		if strings.HasPrefix(arg, option+"=") {
			return i, option + "="
		}
	}
	return -1, ""
}

// setUnder puts text under a key. A key that the server lacks becomes a variable, or for a URL a header.
func setUnder(server *config.Server, key, text string) {
	_, isVariable := server.Env[key]
	switch i, prefix := optionValue(server.Args, key); {
	case server.Type != config.Stdio:
		server.SetHeader(key, text)
	case isVariable || i < 0:
		server.SetEnv(key, text)
	case prefix == "" && (i == len(server.Args) || strings.HasPrefix(server.Args[i], "--")):
		server.Args = slices.Insert(slices.Clone(server.Args), i, text)
	default:
		server.Args = slices.Clone(server.Args)
		server.Args[i] = prefix + text
	}
}

// PlaceSecrets puts each text under its key, whether that names a blank, a variable, a header or an option.
func PlaceSecrets(d draft.Draft, texts map[string]string) draft.Draft {
	filled := d.With(texts)
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		if !d.Has(key) {
			setUnder(&filled.Server, key, texts[key])
		}
	}
	return filled
}

// askMissingSecrets asks, where it may, for the secrets that the entries refer to and that have no value.
func (m Manager) askMissingSecrets(ctx context.Context, pending *secrets.Batch, entries []candidate) error {
	if !m.Prompter.CanAsk() || m.DryRun {
		return nil
	}
	for _, entry := range entries {
		if entry.Disabled {
			continue
		}
		owner := wrap.OwnerOf(entry.Server)
		missing, err := pending.Missing(owner, wrap.SecretNames(entry.Server)...)
		if err != nil {
			return err
		}
		for _, name := range missing {
			if pending.IsOthers(owner, name) {
				continue // the check says what to do about it
			}
			value, err := m.Prompter.Secret(ctx, name)
			if err != nil {
				return err
			}
			pending.Put(name, value)
		}
	}
	return nil
}

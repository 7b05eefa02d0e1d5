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
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/scope"
)

// NewSecrets starts the batch in which a command gathers the secrets that it means to store.
func (m Manager) NewSecrets() *secrets.Batch {
	return &secrets.Batch{Store: secrets.Store{Env: m.Env, DryRun: m.DryRun, Attended: m.Prompter.CanAsk()}, Users: m.SecretUsers}
}

// SecretUsers returns the servers by the secrets that they refer to, whichever file the command works on.
// Another project's has that project after its name, so that it never passes for this one's. A file that cannot be read has none.
func (m Manager) SecretUsers() map[string][]string {
	return m.secretUsers(func(scope.Project, config.Entry) bool { return false })
}

// teamSecretUsers is SecretUsers for an edit of the project's file, whose servers are the same ones in each worktree.
func (m Manager) teamSecretUsers() map[string][]string {
	here, _ := live.ScopeRoot(m.Env)
	records, _ := project.ReadRecords(m.Env) // the plan reports the error
	return m.secretUsers(func(p scope.Project, entry config.Entry) bool {
		return project.SameRepository(p.Root, here) && records.Owner(p.SettingsFile, entry) != ""
	})
}

func (m Manager) secretUsers(countsAsHere func(scope.Project, config.Entry) bool) map[string][]string {
	users := map[string][]string{}
	add := func(entry config.Entry, user string) {
		spec, _, _ := wrap.Read(entry.Server())
		for _, name := range spec.Secrets() {
			if !slices.Contains(users[name], user) {
				users[name] = append(users[name], user)
			}
		}
	}
	files, _ := m.Files()
	if m.isNarrowed() {
		all, _ := live.Load(m.Env.LiveFiles())
		files = append(files, all...)
	}
	for _, file := range files {
		for _, entry := range file.Whole.Entries {
			add(entry, entry.Name)
		}
	}
	here, _ := files.Scope()
	projects, _ := scope.All(m.Env)
	for _, p := range projects {
		for _, entry := range p.Whole.Entries {
			if p.Path == here.Path || countsAsHere(p, entry) {
				add(entry, entry.Name)
			} else {
				add(entry, entry.Name+" (in "+m.Env.Short(p.Root)+")")
			}
		}
	}
	return users
}

// CheckSecretKeys refuses a value that was typed where only a name belongs.
func CheckSecretKeys(keys []string) error {
	if slices.ContainsFunc(keys, func(key string) bool { return key == "" || strings.Contains(key, "=") }) {
		return diag.Usage("--secret takes a name alone: the value comes from a prompt or stdin")
	}
	return nil
}

// askSecrets gets the value of each key for a server. It returns the text that is to stand under each key.
func (m Manager) askSecrets(ctx context.Context, pending *secrets.Batch, server config.Server, keys []string) (map[string]string, error) {
	texts := map[string]string{}
	for _, key := range keys {
		scheme, current := secretUnder(server, key)
		name, value := pending.Name(server.Name, key, current), ""
		if m.Prompter.CanAsk() && !m.DryRun || len(keys) == 1 && !m.Prompter.InIsTerminal() {
			var err error
			if value, err = m.Prompter.Secret(ctx, name); err != nil {
				return nil, err
			}
		}
		if value != "" {
			texts[key] = putSecret(pending, name, scheme, value)
			continue
		}
		stored, err := pending.Store.Names()
		if err != nil {
			return nil, err
		}
		if slices.Contains(stored, key) && !slices.Contains(stored, name) {
			name = key
		}
		if texts[key] = scheme + secrets.Reference(name); slices.Contains(stored, name) {
			m.say("No value was given for %s, so the server gets the stored secret %s.", key, name)
		}
	}
	return texts, nil
}

// putSecret gives a secret a value, and returns the text that refers to it. Scheme is the "Bearer " that stood before the old reference.
func putSecret(pending *secrets.Batch, name, scheme, value string) string {
	if typed, rest := redact.SplitScheme(value); scheme != "" && typed != "" {
		scheme, value = typed, rest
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
	if value, found = server.Env[key]; found {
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
	var needed []string
	for _, entry := range entries {
		if !entry.Disabled {
			needed = append(needed, wrap.SecretNames(entry.Server)...)
		}
	}
	slices.Sort(needed)
	missing, err := pending.Missing(slices.Compact(needed)...)
	for i := 0; err == nil && i < len(missing); i++ {
		var value string
		value, err = m.Prompter.Secret(ctx, missing[i])
		pending.Put(missing[i], value)
	}
	return err
}

package servers

import (
	"context"
	"maps"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/redact"
	"clinectl/internal/servers/live"
)

// SetOptions name what to change in a server. All else stays.
type SetOptions struct {
	SaveOptions
	ServerFlags
	Name                   string
	UnsetEnv, UnsetHeaders []string
	PinPath                bool
}

// Set changes a server, if it still works afterwards.
func (m Manager) Set(ctx context.Context, opts SetOptions) (Result, error) {
	values := slices.Concat(opts.Target, opts.SecretKeys, opts.UnsetEnv, opts.UnsetHeaders)
	if !opts.HasOptions() && !opts.PinPath && len(values) == 0 {
		return Result{}, diag.Usage("nothing to set: give a flag, a URL or a command")
	}
	if err := CheckSecretKeys(opts.SecretKeys); err != nil {
		return Result{}, err
	}
	request := m.NewRequest(opts.SaveOptions)
	old, err := m.Entry(opts.Scope, opts.Name)
	if err != nil {
		return Result{}, err
	}
	edited := old.Clone()
	guessed, err := opts.ApplyTo(&edited)
	if err != nil {
		return Result{}, err
	}
	texts, err := m.askSecrets(ctx, request.Secrets, old.Server, opts.SecretKeys)
	if err != nil {
		return Result{}, err
	}
	request.keepSecret(old.Server, edited, texts)
	if guessed && !opts.NoVerify {
		if opts.Transport, err = m.transportAt(ctx, request, old, withSecrets(edited, texts)); err != nil {
			return Result{}, err
		}
	}
	edit := Change(opts.Name, func(entry *live.Entry) error { return m.applySet(opts, texts, &entry.Server) })
	edit.acceptsTools = len(opts.Target) > 0
	if opts.Transport != "" {
		edit.rewrite = func(data []byte) ([]byte, error) { return config.SpellType(data, opts.Name) }
	}
	request.Edits = []Edit{edit}
	return m.Save(ctx, request)
}

// keepSecret sends a new value for a variable or header that is a secret to the store, and not to the file.
func (r *Request) keepSecret(old, edited config.Server, texts map[string]string) {
	for _, pairs := range []map[string]string{edited.Env, edited.Headers} {
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			scheme, current := secretUnder(old, key)
			value := pairs[key]
			isLiteral := value != "" && !strings.Contains(value, "${")
			if current != "" && isLiteral && texts[key] == "" {
				_, credential := redact.SplitScheme(value)
				texts[key] = putSecret(r.Secrets, r.Secrets.Name(old.Name, key, current), scheme, value)
				r.Hidden = append(r.Hidden, credential)
			}
		}
	}
}

// transportAt asks a new URL which transport it speaks, once for all files.
func (m Manager) transportAt(ctx context.Context, request Request, old live.Entry, edited config.Server) (string, error) {
	if err := m.MayStart(); err != nil {
		return "", err
	}
	if _, hasOwn := valueUnder(edited, "Authorization"); !hasOwn && old.Login.HasTokens() && old.SharesLogin(edited) {
		edited.SetHeader("Authorization", "Bearer "+old.Login.AccessToken())
	}
	if request.Scope == Project { // the entry's own headers may name secrets, and there is no consent yet to send those anywhere
		maps.DeleteFunc(edited.Headers, func(name, value string) bool { return old.Headers[name] == value })
	}
	transport, err := m.detectTransport(ctx, request, edited)
	return string(transport), err
}

func (m Manager) applySet(opts SetOptions, secretTexts map[string]string, server *config.Server) (err error) {
	for _, name := range opts.UnsetEnv {
		delete(server.Env, name)
	}
	for _, name := range opts.UnsetHeaders {
		server.UnsetHeader(name)
	}
	if _, err := opts.ApplyTo(server); err != nil {
		return err
	}
	if len(secretTexts) > 0 {
		*server = withSecrets(*server, secretTexts)
	}
	// A timeout that the entry came with is not this command's to refuse.
	valid := *server
	valid.Timeout = 0
	if err := valid.Validate(); err != nil {
		return diag.Usage("%w", err)
	}
	if len(opts.Target) > 0 || opts.Cwd != "" {
		*server, err = m.normalise(*server)
	}
	if opts.PinPath {
		probe.PinPath(m.Env, server)
	}
	return err
}

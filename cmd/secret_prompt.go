package cmd

import (
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"clinectl/internal/diag"
	"clinectl/internal/secrets"
)

// secrets returns the store. Under --dry-run it changes nothing.
func (a *app) secrets() secrets.Store {
	return secrets.Store{Env: a.env, DryRun: a.dryRun, Attended: a.canAsk()}
}

// readSecret gets a value from a prompt, or from stdin when that is not a terminal.
func (a *app) readSecret(ctx context.Context, name string) (string, error) {
	if a.canAsk() {
		value, err := a.AskHidden(ctx, "Value of the secret "+name)
		return strings.TrimSpace(value), err
	}
	if term.IsTerminal(int(a.In.Fd())) {
		return "", diag.Usage("the value of the secret %s is needed, and nothing may prompt for it", name).
			WithHint("pipe it in: clinectl secret set %s < FILE", diag.Shell(name))
	}
	data, err := a.readStdin(ctx)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	value := trimBlankLines(string(data))
	if value != strings.TrimSpace(value) {
		a.warn("the value of "+name+" starts or ends with white space, which is kept", "if that is a slip, set it again without")
	}
	return value, err
}

// trimBlankLines drops the blank lines around a text, and its last line end.
func trimBlankLines(text string) string {
	lines := slices.Collect(strings.Lines(text))
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return strings.TrimRight(strings.Join(lines, ""), "\r\n")
}

// storeSecrets stores values by name, and returns where each went.
func (a *app) storeSecrets(ctx context.Context, values map[string]string) (map[string]secrets.Backend, error) {
	where := map[string]secrets.Backend{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		backend, err := a.secrets().Set(ctx, name, values[name])
		if err != nil {
			return nil, err
		}
		where[name] = backend
	}
	return where, nil
}

func (a *app) sayStored(name string, backend secrets.Backend, replaced bool) {
	switch place := a.secrets().Describe(backend); {
	case a.dryRun:
		a.Err.Line("Would store the secret %s in %s.", name, place)
	case replaced:
		a.Err.Line("Replaced the secret %s in %s. Undo does not bring the old value back.", name, place)
	default:
		a.Err.Line("Stored the secret %s in %s.", name, place)
	}
}

// ensureSecrets asks for those of the secrets that are not set. When it cannot ask, the error names
// the command that sets them. A dry run only mentions them.
func (a *app) ensureSecrets(ctx context.Context, names []string) error {
	missing, err := a.secrets().Missing(names...)
	switch {
	case err != nil || len(missing) == 0:
		return err
	case a.dryRun:
		a.Err.Line("Would ask for: %s.", strings.Join(missing, ", "))
		return nil
	case !a.canAsk():
		return secrets.NotSet(missing...)
	}
	for _, name := range missing {
		value, err := a.readSecret(ctx, name)
		if err != nil {
			return err
		}
		backend, err := a.secrets().Set(ctx, name, value)
		if err != nil {
			return err
		}
		a.sayStored(name, backend, false)
	}
	return nil
}

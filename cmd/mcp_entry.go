package cmd

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/install"
)

// entryFlags describe an entry. add and set share them.
type entryFlags struct {
	launchFlags
	secrets []string
	pinPath bool
}

func (f *entryFlags) register(c *cobra.Command) {
	f.launchFlags.register(c)
	c.Flags().StringArrayVar(&f.secrets, "secret", nil, "keep the variable or header `NAME` in the keychain; its value comes from a prompt or stdin")
	c.Flags().BoolVar(&f.pinPath, "pin-path", false, "record the absolute command and its PATH, if only a version manager provides it")
}

// detectTransport replaces a guessed transport with the one that the server speaks.
func (a *app) detectTransport(ctx context.Context, server *config.Server) (err error) {
	defer a.Progress("Contacting " + server.Masked().URL)()
	server.Type, err = probe.DetectTransport(ctx, a.env, *server)
	return err
}

// offerPinPath asks whether to record a command that only a version manager provides.
func (a *app) offerPinPath(ctx context.Context, server config.Server) (bool, error) {
	program, managed := install.Managed(a.env, server)
	if !managed || !a.canAsk() {
		return false, nil
	}
	a.Err.Line("%s comes from %s, so an editor started from the desktop may not find it.", server.Command, program.Manager)
	return a.Confirm(ctx, fmt.Sprintf("Record %s and the PATH that it needs?", a.env.Short(program.Path)), true)
}

// setSecretReferences makes each key, a variable or else a header, refer to its secret.
func setSecretReferences(server *config.Server, names map[string]string) {
	for key, name := range names {
		if server.Type == config.Stdio {
			server.SetEnv(key, secrets.Reference(name))
		} else {
			server.SetHeader(key, secrets.Reference(name))
		}
	}
}

// askSecrets gets the value of each --secret key. It returns the secrets' names by key, and their new values by name.
func (a *app) askSecrets(ctx context.Context, server string, keys []string) (names, values map[string]string, err error) {
	if len(keys) == 0 {
		return nil, map[string]string{}, nil
	}
	stored, err := a.secrets().Names()
	if err != nil {
		return nil, nil, err
	}
	names, values = map[string]string{}, map[string]string{}
	for _, key := range keys {
		if _, _, err := config.ParseEnv(key); err == nil || key == "" {
			return nil, nil, diag.Usage("--secret takes a name alone: the value comes from a prompt or stdin")
		}
		name, value := secrets.SuggestName(server, key), ""
		if a.canAsk() && !a.dryRun || len(keys) == 1 && !a.InIsTerminal() {
			if value, err = a.readSecret(ctx, name); err != nil {
				return nil, nil, err
			}
		}
		switch {
		case value != "":
			values[name] = value
		case slices.Contains(stored, key) && !slices.Contains(stored, name):
			name = key
		}
		if names[key] = name; value == "" && slices.Contains(stored, name) {
			a.note("no value was given for %s, so the server gets the stored secret %s", key, name)
		}
	}
	return names, values, nil
}

// withSecrets stores values and runs save, which needs them to verify. If save fails, the secrets are as they were.
func (a *app) withSecrets(ctx context.Context, values map[string]string, save func() error) error {
	store, previous := a.secrets(), map[string]string{}
	for name := range values {
		previous[name], _ = store.Get(ctx, name) // most are new
	}
	where, err := a.storeSecrets(ctx, values)
	if err == nil {
		err = save()
	}
	if err == nil || len(a.partial) > 0 {
		for _, name := range slices.Sorted(maps.Keys(where)) {
			a.sayStored(name, where[name], previous[name] != "" && previous[name] != values[name])
		}
		return err
	}
	ctx = context.WithoutCancel(ctx)
	for name, value := range previous {
		if value == "" {
			_, _ = store.Remove(ctx, name) // the error to report is save's
		} else {
			_, _ = store.Set(ctx, name, value)
		}
	}
	return err
}

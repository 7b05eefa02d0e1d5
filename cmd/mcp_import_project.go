package cmd

import (
	"context"
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/wrap"
)

// movedSecrets holds, by name, the credentials that an import or a listing keeps out of a project's file.
type movedSecrets map[string]string

// take returns the server with references in the place of its credentials.
func (moved movedSecrets) take(ctx context.Context, store secrets.Store, server config.Server) (referring config.Server, err error) {
	err = moved.add(ctx, store, func(taken []string) (values map[string]string) {
		referring, values = secrets.Extract(server, taken...)
		return values
	})
	return referring, err
}

// takeInputs puts references in the place of those values, by input ID, that the draft calls secret.
func (moved movedSecrets) takeInputs(ctx context.Context, store secrets.Store, d draft.Draft, values map[string]string) error {
	secret := d.Secrets(values)
	for _, in := range d.Inputs {
		value := values[in.ID]
		if !in.Secret || !slices.Contains(secret, value) {
			continue
		}
		err := moved.add(ctx, store, func(taken []string) map[string]string {
			name := secrets.SuggestName(d.Server.Name, in.ID, taken...)
			values[in.ID] = secrets.Reference(name)
			return map[string]string{name: value}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// add asks propose for values by name until no name has another value. So a second import gives the
// same entry, and no stored secret is overwritten.
func (moved movedSecrets) add(ctx context.Context, store secrets.Store, propose func(taken []string) map[string]string) error {
	for taken := []string{}; ; {
		values, before := propose(taken), len(taken)
		for name, value := range values {
			old, err := moved.lookUp(ctx, store, name)
			if err != nil {
				return err
			}
			if old != "" && old != value {
				taken = append(taken, name)
			}
		}
		if len(taken) == before {
			maps.Copy(moved, values)
			return nil
		}
	}
}

// lookUp returns the value that a name has or is about to get, if any.
func (moved movedSecrets) lookUp(ctx context.Context, store secrets.Store, name string) (string, error) {
	missing, err := store.Missing(name)
	if err != nil || len(missing) > 0 || moved[name] != "" {
		return moved[name], err
	}
	return store.Get(ctx, name)
}

// usedBy leaves out the credentials of the servers that are not imported.
func (moved movedSecrets) usedBy(servers []config.Server) map[string]string {
	used := map[string]string{}
	for _, server := range servers {
		for _, name := range wrap.SecretNames(server) {
			if value, ok := moved[name]; ok {
				used[name] = value
			}
		}
	}
	return used
}

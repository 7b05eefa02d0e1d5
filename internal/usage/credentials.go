package usage

import (
	"context"
	"slices"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/login"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// credentialsOf gathers every stored secret and whatever the entries hold, since a tool's error or
// another server's arguments may repeat any of them. Each secret is read by itself, so one that is
// not set hides no other.
func credentialsOf(ctx context.Context, env platform.Env, entries map[string][]live.Entry) redact.Known {
	var known redact.Known
	for _, value := range (secrets.Store{Env: env}).AllValues(ctx) {
		if grant, err := login.Decode(value); err == nil {
			known = append(known, grant.Credentials()...)
		} else {
			known = append(known, value)
		}
	}
	expand := func(text string) string { return host.ExpandEnv(text, env.Lookup) }
	for _, sameName := range entries {
		for _, entry := range sameName {
			known = append(known, entry.Credentials()...)
			known = append(known, entry.MapText(expand).Credentials()...)
			if grant, err := login.FromEntry(entry.Login, entry.URL); err == nil {
				known = append(known, grant.Credentials()...)
			}
		}
	}
	return slices.DeleteFunc(known, func(value string) bool { return value == "" })
}

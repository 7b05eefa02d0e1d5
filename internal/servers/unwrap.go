package servers

import (
	"context"
	"fmt"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
)

// UnwrapOptions say which servers are to leave the proxy.
type UnwrapOptions struct {
	Selection
	WithSecrets bool // write the values of their secrets into the entries
	NoVerify    bool
}

// Unwrap restores entries as they were before they were wrapped, with what has been changed since.
// One that cannot work without the proxy only loses the person's options.
func (m Manager) Unwrap(ctx context.Context, opts UnwrapOptions) (unwrapped Wrapped, err error) {
	entries, err := m.Entries(opts.Selection)
	if err != nil {
		return unwrapped, err
	}
	files, err := m.Files()
	if err != nil {
		return unwrapped, err
	}
	request := Request{Scope: opts.Scope, NoVerify: opts.NoVerify, Require: Nothing}
	for _, old := range entries {
		if opts.Scope == Project {
			request.Edits = append(request.Edits, dropOptions(old.Name, false))
			unwrapped.Names = append(unwrapped.Names, old.Name)
			continue
		}
		holders := files.Holding(old.Name)
		reason, err := m.whyStaysWrapped(ctx, old, holders[0].IsScope(), opts)
		if err != nil {
			return unwrapped, err
		}
		if reason != "" {
			m.say("%s still runs through the proxy, because %s.", old.Name, reason)
			request.Edits = append(request.Edits, dropOptions(old.Name, true))
			continue
		}
		held, err := m.readSecretsOf(ctx, old)
		if err != nil {
			return unwrapped, err
		}
		if held.grant, err = m.readLoginOf(ctx, old); err != nil {
			m.Prompter.Warn(fmt.Sprintf("the login of %s cannot be carried over: %v", old.Name, err),
				"clinectl mcp login "+diag.Shell(old.Name))
		}
		request.Hidden = append(request.Hidden, held.values()...)
		request.Edits = append(request.Edits, plainEdits(old.Name, held, holders.Hosts())...)
		unwrapped.Names = append(unwrapped.Names, old.Name)
	}
	unwrapped.Result, err = m.Save(ctx, request)
	return unwrapped, err
}

// whyStaysWrapped returns "" for an entry that can become plain. It may ask about its secrets.
func (m Manager) whyStaysWrapped(ctx context.Context, old live.Entry, isScoped bool, opts UnwrapOptions) (string, error) {
	names := wrap.SecretNames(old.Server)
	switch {
	case !old.Wrapped:
		return "", nil
	case old.Proxy.Team != nil:
		return "the team's entry has options for it", nil
	case isScoped && old.Proxy.Login != "":
		return "only the proxy can keep a login for one project", nil
	case isScoped && len(names) > 0:
		return "it uses a stored secret", nil
	case len(names) > 0:
		return m.whyKeepsSecrets(ctx, old, opts)
	case (opts.All || isScoped) && wrap.Needed(m.Env, old.Server):
		return "Cline would not start it as it is written", nil
	}
	return "", nil
}

func (m Manager) whyKeepsSecrets(ctx context.Context, old live.Entry, opts UnwrapOptions) (string, error) {
	used := wrap.SecretNames(old.Server)
	unset, err := m.NewSecrets().Store.For(wrap.OwnerOf(old.Server)).Missing(used...)
	switch {
	case err != nil:
		return "", err
	case len(unset) > 0:
		return "it refers to the secret " + unset[0] + ", which has no value", nil
	case opts.WithSecrets:
		return "", nil
	}
	names := strings.Join(used, ", ")
	question := fmt.Sprintf("Only the proxy reads the secret store. Write %s into the entry of %s, in the clear?", names, old.Name)
	if agreed, err := m.Ask(ctx, Question{Kind: Risk, Text: question}); err != nil || agreed {
		return "", err
	}
	return "it uses a stored secret; --with-secrets writes the value into its entry", nil
}

// dropOptions takes away the person's options, and keeps the team's and the login.
func dropOptions(name string, staysWrapped bool) Edit {
	return Change(name, func(entry *live.Entry) error {
		entry.Wrapped = staysWrapped
		entry.Proxy = wrap.Options{Team: entry.Proxy.Team, Login: entry.Proxy.Login}
		return nil
	})
}

// plainEdits makes a server plain in the files of these hosts.
func plainEdits(name string, held heldBack, hosts host.Set) []Edit {
	everywhere := Change(name, func(entry *live.Entry) error {
		held.makePlain(entry, nil)
		return nil
	})
	withLogin := Change(name, func(entry *live.Entry) error {
		held.makePlain(entry, host.KeepsLoginInEntry)
		return nil
	})
	if hosts.Overlaps(host.KeepsLoginInEntry) { // otherwise the entry is the only place left for it
		withLogin.onlyFor = host.KeepsLoginInEntry
	}
	return []Edit{everywhere, withLogin}
}

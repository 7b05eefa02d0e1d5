package servers

import (
	"context"
	"fmt"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/login"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
)

// Unwrap restores entries as they were before they were wrapped, with what has been changed since.
func (m Manager) Unwrap(ctx context.Context, selection Selection, noVerify bool) (unwrapped Wrapped, err error) {
	entries, err := m.Entries(selection)
	if err != nil {
		return unwrapped, err
	}
	files, err := m.Files()
	if err != nil {
		return unwrapped, err
	}
	request := Request{Scope: selection.Scope, NoVerify: noVerify, Require: Nothing}
	for _, old := range entries {
		isScoped := selection.Scope != Project && files.Holding(old.Name)[0].IsScope()
		edits, stays := m.unwrapEdits(ctx, old, files.Holding(old.Name).Hosts(), isScoped, selection)
		if request.Edits = append(request.Edits, edits...); !stays {
			unwrapped.Names = append(unwrapped.Names, old.Name)
		}
	}
	unwrapped.Result, err = m.Save(ctx, request)
	return unwrapped, err
}

func (m Manager) unwrapEdits(ctx context.Context, old live.Entry, hosts host.Set, isScoped bool, selection Selection) (_ []Edit, stays bool) {
	names := wrap.SecretNames(old.Server)
	state := ""
	// What cannot work without the proxy only loses the person's options.
	stays = old.Wrapped && selection.Scope != Project &&
		(old.Proxy.Team != nil || isScoped && old.Proxy.Login != "" || (selection.All || isScoped) && wrap.Needed(m.Env, old.Server))
	switch {
	case stays:
		m.say("%s loses your options, and stays with the proxy, which it needs.", old.Name)
	case len(names) > 0 && selection.Scope != Project:
		m.Prompter.Warn(fmt.Sprintf("only the proxy resolves secrets, so %s now gets the reference to %s as plain text", old.Name,
			strings.Join(names, ", ")),
			"wrap it again with: clinectl mcp wrap "+diag.Shell(old.Name))
	}
	var grant login.Grant
	if old.Proxy.Login != "" && !stays {
		var err error
		if grant, err = m.grantOf(ctx, old); err == nil {
			state = grant.ForEntry()
		} else {
			m.Prompter.Warn(fmt.Sprintf("the login of %s cannot be carried over: %v", old.Name, err),
				"clinectl mcp login "+diag.Shell(old.Name))
		}
	}
	edits := []Edit{Change(old.Name, func(entry *live.Entry) error {
		entry.Wrapped = stays
		entry.Proxy = wrap.Options{Team: entry.Proxy.Team, Login: entry.Proxy.Login}
		return nil
	})}
	if state == "" {
		return edits, stays
	}
	carry := Change(old.Name, func(entry *live.Entry) error {
		entry.Login = grant.HandedToCline(entry.Login)
		return nil
	})
	if hosts.Overlaps(host.KeepsLoginInEntry) { // in the legacy extension's file the tokens would only lie about
		carry.onlyFor = host.KeepsLoginInEntry
	}
	return append(edits, carry), stays
}

package servers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/wrap"
)

// WrapOptions say how a server is to run through the proxy.
type WrapOptions struct {
	Name     string
	Launch   Launch              // a transport and headers for a URL
	Change   func(*wrap.Options) // sets the options that were given, and keeps the others
	NoVerify bool
}

// Wrap makes a server run through the proxy, or changes the options of one that does.
func (r Road) Wrap(ctx context.Context, opts WrapOptions) (Result, error) {
	edit := Change(opts.Name, func(entry *live.Entry) error {
		if _, err := opts.Launch.ApplyTo(&entry.Server); err != nil {
			return err
		}
		return CheckHeaders(entry.Server)
	})
	// This also points an entry that is wrapped already at this clinectl.
	edit.rewrite = func(data []byte) ([]byte, error) { return wrap.Wrap(r.Env, data, opts.Name, opts.Change) }
	plan, err := r.Plan(Request{Edits: []Edit{edit}, NoVerify: opts.NoVerify})
	if err != nil {
		return Result{}, err
	}
	findings, err := r.checkWrapping(ctx, plan, opts.Name)
	if err != nil {
		return Result{}, err
	}
	result, err := r.carryOut(ctx, plan)
	result.Findings = append(result.Findings, r.heedConfig(findings)...)
	return result, err
}

// checkWrapping says what the person may not expect of the wrapped entry.
func (r Road) checkWrapping(ctx context.Context, plan *Plan, name string) ([]diag.Finding, error) {
	after, err := r.foresee(plan)
	if err != nil {
		return nil, err
	}
	old, _ := plan.files.Entry(name) // the plan has read both
	now, _ := after.Entry(name)
	if err := r.confirmLifting(ctx, name, old.Proxy, now.Proxy); err != nil {
		return nil, err
	}
	hosts := plan.files.Holding(name).Hosts()
	if !old.Wrapped && now.Type != config.Stdio && len(now.Headers) == 0 && len(hosts.Intersect(host.KeepsLoginInEntry)) < len(hosts) {
		r.Person.Warn("the legacy extension keeps OAuth logins outside its settings; if this server has one, the proxy cannot use it",
			"check with: clinectl mcp verify "+diag.Shell(name))
	}
	missing, err := plan.Secrets.Missing(wrap.SecretNames(now.Server)...)
	if err != nil || len(missing) > 0 {
		return []diag.Finding{secretsUnset(name, missing, hosts)}, err
	}
	if plan.NoVerify {
		return nil, nil
	}
	return r.unmatchedFilters(ctx, old.Proxy, now), ctx.Err()
}

// confirmLifting speaks up when new patterns take the place of a filter's old ones, as the person may have meant to add to them.
func (r Road) confirmLifting(ctx context.Context, name string, old, now wrap.Options) error {
	var lifted []string
	for flag, lists := range filters(old, now) {
		if gone := without(lists[0], lists[1]); len(lists[1]) > 0 && len(gone) > 0 {
			for _, glob := range gone {
				lifted = append(lifted, flag+" "+diag.Shell(glob))
			}
		}
	}
	if lifted == nil {
		return nil
	}
	slices.Sort(lifted)
	r.Person.Warn(fmt.Sprintf("this lifts a filter of %s: %s", name, strings.Join(lifted, " ")), "to keep it, give it again beside the new one")
	if !r.Person.CanAsk() || r.DryRun {
		return nil
	}
	return r.Person.Consent(ctx, "Lift it?")
}

// filters gives, by flag, the old and the new patterns.
func filters(old, now wrap.Options) map[string][2][]string {
	return map[string][2][]string{"--allow-tool": {old.AllowTools, now.AllowTools}, "--deny-tool": {old.DenyTools, now.DenyTools}}
}

func without(all, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool { return slices.Contains(unwanted, item) })
}

// unmatchedFilters starts the server to see that each new pattern matches a tool. One that does not start is verify's to explain.
func (r Road) unmatchedFilters(ctx context.Context, old wrap.Options, now live.Entry) (findings []diag.Finding) {
	fresh := without(slices.Concat(now.Proxy.AllowTools, now.Proxy.DenyTools), slices.Concat(old.AllowTools, old.DenyTools))
	if len(fresh) == 0 {
		return nil
	}
	unfiltered, err := wrap.Outer(r.Env, wrap.Spec{Server: now.Server})
	if err != nil {
		return nil
	}
	tools, err := r.toolsOf(ctx, candidate{Server: unfiltered, login: now.Login})
	if err != nil {
		return nil
	}
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	for _, glob := range fresh {
		if !matchesAny(glob, names) {
			message := fmt.Sprintf("the filter %q matches no tool of %s", glob, now.Name)
			findings = append(findings, aboutServer(now.Name, ruleFilterUnmatched.Finding(nil, message, filterHint(now.Name, glob, names))))
		}
	}
	return findings
}

func matchesAny(glob string, tools []string) bool {
	return slices.ContainsFunc(tools, wrap.Options{AllowTools: []string{glob}}.Allows)
}

func filterHint(server, glob string, tools []string) string {
	if _, own, prefixed := strings.Cut(glob, "__"); prefixed && matchesAny(own, tools) {
		return fmt.Sprintf("did you mean %q? A filter takes the name without Cline's prefix", own)
	}
	if nearest, ok := diag.Nearest(glob, tools); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "see the names with: clinectl mcp tools " + diag.Shell(server)
}

// Unwrap restores an entry as it was before it was wrapped, with what has been changed since.
func (r Road) Unwrap(ctx context.Context, name string) (Result, error) {
	old, err := r.Entry(name)
	if err != nil {
		return Result{}, err
	}
	result, err := r.Save(ctx, Request{Edits: []Edit{Change(name, func(entry *live.Entry) error {
		entry.Wrapped = false
		return nil
	})}})
	if names := wrap.SecretNames(old.Server); err == nil && len(names) > 0 {
		message := "only the proxy resolves secrets, so %s now gets the reference to %s as plain text"
		r.Person.Warn(fmt.Sprintf(message, name, strings.Join(names, ", ")), "wrap it again with: clinectl mcp wrap "+diag.Shell(name))
	}
	return result, err
}

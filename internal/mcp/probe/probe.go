// Package probe starts or dials an MCP server as each Cline host would, and says whether it works
// there and why not. A run records what the server did; judging that record against each host's
// limits and schemas gives several verdicts from one start.
package probe

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/redact"
	"clinectl/platform"
)

// Options narrow a verification.
type Options struct {
	Hosts  host.Set // the hosts that count; nil means all
	DryRun bool     // remember nothing of what the server says
	Exact  bool     // start the server once for each of them, and infer nothing from another's run

	// Login is for Verify: the one with which the server is to be saved.
	Login config.Login
}

// Result is what verifying one server found. Its text holds no credential.
type Result struct {
	Name     string         `json:"name"`
	OK       bool           `json:"ok"`    // no finding is an error
	Names    []string       `json:"tools"` // of Tools
	Hosts    diag.Verdicts  `json:"hosts"`
	Findings []diag.Finding `json:"findings"`
	Login    bool           `json:"login"`   // the server asks for an OAuth login, which it lacks
	StartMS  int64          `json:"startMs"` // until the server answered initialize; 0 if it never did

	Tools    []Tool    `json:"-"` // those that some host gets
	ToolList *ToolList `json:"-"` // nil unless the server listed its tools
}

// ToolList is what a server said of itself, before any filter. Unlike the rest of a Result it is not masked.
type ToolList struct {
	Greeting string // the result of initialize
	Tools    toolset.List

	secrets redact.Known
	proxied bool
}

// Mask hides the credentials that the server was given, in text that quotes the tool list.
func (l *ToolList) Mask(text string) string { return l.secrets.Text(text) }

// Where returns the hosts that have this verdict.
func (r Result) Where(verdict diag.Verdict) host.Set {
	return host.Where(func(h host.Host) bool {
		given, counts := r.Hosts[string(h)]
		return counts && given == verdict
	})
}

// WorksNowhere reports whether the server failed, and neither works on any host nor waits for a login.
func (r Result) WorksNowhere() bool { return !r.OK && !r.Login && len(r.Where(diag.Yes)) == 0 }

// Verify checks a server that need not be saved. If ctx ends meanwhile, the result means nothing.
func Verify(ctx context.Context, env platform.Env, server config.Server, opts Options) Result {
	return unsaved(env, server, opts).Verify(ctx, env, opts)
}

// CountedHosts returns the hosts whose verdict is wanted.
func (o Options) CountedHosts() host.Set {
	if o.Hosts == nil {
		return host.All
	}
	return o.Hosts
}

// Each verifies all items at once, and returns the results in their order.
func Each[Item any](items []Item, verify func(Item) Result) []Result {
	const mostAtOnce = 32 // most of a start is spent waiting, so this is not the number of cores
	results := make([]Result, len(items))
	var group errgroup.Group
	group.SetLimit(mostAtOnce)
	for i, item := range items {
		group.Go(func() error {
			results[i] = verify(item)
			return nil
		})
	}
	_ = group.Wait() // no task fails
	return results
}

// decide records a verdict. A host that reads several files gets the worst of theirs.
func (r *Result) decide(hosts host.Set, verdict diag.Verdict) {
	for _, name := range hosts.Names() {
		if before, decided := r.Hosts[name]; !decided || before == diag.Yes || verdict == diag.No {
			r.Hosts[name] = verdict
		}
	}
}

// report records a finding, or adds its hosts to an equal one.
func (r *Result) report(finding diag.Finding) {
	finding.Server = r.Name
	i := slices.IndexFunc(r.Findings, func(f diag.Finding) bool {
		return f.Rule == finding.Rule && f.Message == finding.Message && f.Path == finding.Path
	})
	if i < 0 {
		r.Findings = append(r.Findings, finding)
		return
	}
	r.Findings[i].Hosts = host.Named(slices.Concat(r.Findings[i].Hosts, finding.Hosts)).Names()
}

// offer records the tools that some host gets.
func (r *Result) offer(tools []Tool) {
	known := make(map[string]bool, len(r.Names))
	for _, name := range r.Names {
		known[name] = true
	}
	for _, tool := range tools {
		if len(tool.Hosts) > 0 && !known[tool.Name] {
			r.Tools = append(r.Tools, tool)
			r.Names = append(r.Names, tool.Name)
		}
	}
}

func newResult(name string) Result {
	return Result{Name: name, Names: []string{}, Hosts: diag.Verdicts{}, Findings: []diag.Finding{}}
}

// NotLoadedBy records that some hosts never get to start the server, and why if that is news.
func (r *Result) NotLoadedBy(hosts host.Set, why ...diag.Finding) {
	r.decide(hosts, diag.No)
	for _, finding := range why {
		r.report(finding)
	}
}

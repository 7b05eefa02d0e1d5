package servers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/servers/live"
	"clinectl/internal/ui"
)

// liftingQuestions speaks up when new patterns take the place of a filter's old ones, because the
// person may have meant to add to them. A script gets only the warning.
func (m Manager) liftingQuestions(w wrapping) []Question {
	lifted := slices.Concat(
		liftedPatterns("--allow-tool", w.old.Proxy.AllowTools, w.now.Proxy.AllowTools),
		liftedPatterns("--deny-tool", w.old.Proxy.DenyTools, w.now.Proxy.DenyTools),
	)
	if len(lifted) == 0 {
		return nil
	}
	warn := func() {
		message := fmt.Sprintf("this removes a filter of %s: %s", w.old.Name, strings.Join(lifted, " "))
		m.Prompter.Warn(message, "to keep it, give it again beside the new one")
	}
	if !m.Prompter.CanAsk() {
		warn()
		return nil
	}
	return []Question{{Kind: Consent, Text: "Remove it?", Explain: warn}}
}

func liftedPatterns(flag string, old, now []string) []string {
	if len(now) == 0 { // the person has emptied the filter on purpose
		return nil
	}
	var lifted []string
	for _, glob := range slices.Sorted(slices.Values(without(old, now))) {
		lifted = append(lifted, flag+" "+diag.Shell(glob))
	}
	return lifted
}

func without(all, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool { return slices.Contains(unwanted, item) })
}

// newPatterns returns the patterns that a change of options brings.
func newPatterns(old, now wrap.Options) []string {
	patterns := func(o wrap.Options) []string { return slices.Concat(o.AllowTools, o.DenyTools, o.KeepTools) }
	return without(patterns(now), patterns(old))
}

func unmatchedFilters(name string, patterns, tools []string) (findings []diag.Finding) {
	for _, glob := range patterns {
		if !matchesAny(glob, tools) {
			message := fmt.Sprintf("the filter %q matches no tool of %s", glob, name)
			findings = append(findings, aboutServer(name, ruleFilterUnmatched.Finding(nil, message, filterHint(name, glob, tools))))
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

// PickTools lets the person choose the tools to keep, and returns the patterns that hide the others.
func (m Manager) PickTools(ctx context.Context, entry live.Entry, tools toolset.List) (deny []string, err error) {
	tools = tools.Allowed(wrap.Options{Team: entry.Proxy.Team})
	menu := ui.Menu{Title: "Which tools of " + entry.Name + " should the model get?", Back: true}
	costs := make([]int, len(tools))
	for i, tool := range tools {
		costs[i] = tool.Tokens(entry.Name)
		detail := fmt.Sprintf("(~%d) %s", costs[i], redact.Text(tool.Description()))
		menu.Options = append(menu.Options, ui.Option{Label: tool.Name(), Detail: detail, Ticked: entry.Proxy.Allows(tool.Name())})
	}
	menu.Total = func(ticked []int) string {
		sum := 0
		for _, i := range ticked {
			sum += costs[i]
		}
		return fmt.Sprintf("%d of %s, about %s tokens", len(ticked), diag.Count(len(tools), "tool"), humanize.Comma(int64(sum)))
	}
	kept, err := m.Prompter.SelectMany(ctx, menu)
	for i, tool := range tools {
		if !slices.Contains(kept, i) {
			deny = append(deny, wrap.Literal(tool.Name()))
		}
	}
	return deny, err
}

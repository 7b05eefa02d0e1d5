package servers

import (
	"fmt"
	"slices"
	"strconv"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// OfferFindings says where an entry's options give the model other tools than one would expect.
func OfferFindings(env platform.Env, entry live.Entry, tools toolset.List) []diag.Finding {
	offer := offerOf(env, entry)
	var findings []diag.Finding
	add := func(rule diag.Rule, message, hint string) {
		findings = append(findings, aboutServer(entry.Name, rule.Finding(nil, message, hint)))
	}

	if offer.Options.ReadOnly && !slices.ContainsFunc(tools, toolset.Tool.IsReadOnly) {
		command := diag.Shell("clinectl", "mcp", "wrap", entry.Name)
		add(ruleNoneReadOnly,
			entry.Name+" marks no tool as read-only, so --read-only leaves the model none",
			"name the tools that only read instead: "+command+" --read-only=false --allow-tool NAME")
	}

	guarded := tools.Callable(offer.Options).Where(func(tool toolset.Tool) bool {
		return offer.IsGuarded(tool) && !offer.Hides(tool)
	})
	if len(guarded) > 0 {
		const message = "the hook %s cannot see behind an index, so the tools of %s that are not " +
			"read-only keep their own names: %s"
		names := diag.SomeAs(guarded.Names(), strconv.Quote)
		add(ruleIndexGuarded, fmt.Sprintf(message, env.Short(offer.Hook), entry.Name, names), "")
	}
	return findings
}

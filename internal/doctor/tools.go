package doctor

import (
	"fmt"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/usage"
)

// rememberedFindings judges the tools that a server had when it was last seen, without a start.
func (x *exam) rememberedFindings(s *server) []diag.Finding {
	tools, isKnown := servers.Remembered(x.Env, live.Entry{Server: s.Server})
	if !isKnown {
		return nil
	}
	return probe.ProviderFindings(x.Env, s.outer, tools)
}

// checkToolLimit reports more tools than the model's provider takes.
func (x *exam) checkToolLimit(files live.Files) {
	overflow, isOver := usage.CheckToolLimit(x.ctx, x.Env, files)
	switch {
	case !isOver:
	case overflow.Finding.Severity == diag.SeverityError:
		x.keep(overflow.Finding, x.indexFix(overflow.Index))
	default: // An index has its cost, so it is not offered for a limit that may not apply.
		x.keep(overflow.Finding, nil)
	}
}

// indexFix gives these servers an index. It returns nil unless it can do so for all of them.
func (x *exam) indexFix(names []string) *Fix {
	summary := fmt.Sprintf("Offer the tools of %s through an index", quoteList(names))
	var whole *Fix
	for _, s := range x.servers() {
		if !slices.Contains(names, s.Name) {
			continue
		}
		fix := x.fixOwnEntry(s, stageWrap, summary, servers.Change(s.Name, useIndex))
		switch {
		case fix == nil || !x.canWrap(s):
			return nil
		case whole == nil:
			whole = fix
		default:
			whole.edits = append(whole.edits, fix.edits...)
		}
	}
	return whole
}

func useIndex(entry *live.Entry) error {
	entry.Wrapped = true
	entry.Proxy.Tools = wrap.Index
	return nil
}

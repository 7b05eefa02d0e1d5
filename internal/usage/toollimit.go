package usage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"clinectl/internal/cline/provider"
	"clinectl/internal/cline/tasks"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// Overflow is a list of more tools than the model's provider takes.
type Overflow struct {
	// Index names the least used servers that, with --tools index, bring the list within the
	// limit. It is empty if that would not be enough.
	Index   []string
	Finding diag.Finding // an error if Cline is set to use that provider, and otherwise a note
}

// indexable is a server whose tools an index would make fewer.
type indexable struct {
	name  string
	saves int // tools
}

// CheckToolLimit counts the remembered tools of the servers that are on. It starts none of them.
func CheckToolLimit(ctx context.Context, env platform.Env, files live.Files) (Overflow, bool) {
	remembered := func(entry live.Entry) (toolset.List, bool) { return servers.Remembered(env, entry) }
	return CheckToolLimitOf(ctx, env, files, remembered)
}

// ToolSource returns a server's tools, and whether they are known.
type ToolSource func(live.Entry) (toolset.List, bool)

// CheckToolLimitOf is CheckToolLimit for a caller that has just seen the tools itself.
func CheckToolLimitOf(ctx context.Context, env platform.Env, files live.Files, toolsOf ToolSource) (Overflow, bool) {
	inUse := provider.InUse(env)
	usesOpenAI := slices.Contains(inUse, provider.OpenAI)
	mayUseOpenAI := len(inUse) == 0 || slices.Contains(inUse, provider.Other)
	if !usesOpenAI && !mayUseOpenAI {
		return Overflow{}, false
	}
	offered, candidates := countTools(env, files, toolsOf)
	excess := offered + provider.ClineTools - provider.OpenAIToolLimit
	if excess <= 0 {
		return Overflow{}, false
	}

	var overflow Overflow
	for _, server := range leastUsedFirst(ctx, env, candidates) {
		if excess > 0 {
			overflow.Index = append(overflow.Index, server.name)
			excess -= server.saves
		}
	}
	hint := "disable a server, or choose its tools with: clinectl mcp wrap NAME --interactive"
	if excess > 0 {
		overflow.Index = nil
	} else {
		command := slices.Concat([]string{"clinectl", "mcp", "wrap"}, overflow.Index)
		hint = "give the least used an index: " + diag.Shell(command...) + " --tools index"
	}
	message := fmt.Sprintf("the servers have %d tools and Cline up to %d of its own, "+
		"but OpenAI refuses a request with more than %d",
		offered, provider.ClineTools, provider.OpenAIToolLimit)
	overflow.Finding = servers.RuleTooManyTools.Finding(nil, message, hint)
	if !usesOpenAI {
		overflow.Finding.Severity = diag.SeverityNote
	}
	return overflow, true
}

func countTools(env platform.Env, files live.Files, toolsOf ToolSource) (offered int, candidates []indexable) {
	for _, name := range files.Names() {
		entry, _ := files.Entry(name) // A damaged entry has no remembered tools.
		tools, isKnown := toolsOf(entry)
		if !files.IsOn(name) || !isKnown {
			continue
		}
		now := servers.CostOn(env, entry, tools).Tools
		offered += now
		entry.Proxy.Tools = wrap.Index
		if saves := now - servers.CostOn(env, entry, tools).Tools; saves > 0 {
			candidates = append(candidates, indexable{name: name, saves: saves})
		}
	}
	return offered, candidates
}

// leastUsedFirst sorts by the calls in Cline's latest records. Of two servers that are used alike,
// the one with more tools comes first, so that fewer need an index.
func leastUsedFirst(ctx context.Context, env platform.Env, candidates []indexable) []indexable {
	var names []string
	for _, server := range candidates {
		names = append(names, server.name)
	}
	known := namesOf(env, names)
	calls := map[string]int{}
	tasks.Calls(ctx, env, tasks.Query{Budget: recordBytes, Keep: func(call tasks.Call) bool {
		name, _ := known.split(call.Tool)
		calls[strings.Clone(name)]++
		return false
	}})
	slices.SortStableFunc(candidates, func(a, b indexable) int {
		return cmp.Or(calls[a.name]-calls[b.name], b.saves-a.saves)
	})
	return candidates
}

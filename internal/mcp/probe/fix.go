package probe

import (
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
)

// NeedsNoRun reports whether a finding says only what reading the settings files shows too.
func NeedsNoRun(f diag.Finding) bool {
	evident := []string{
		RuleNotLoaded.ID, RuleNotPortable.ID, RuleAbsent.ID, ruleDisabled.ID,
		ruleManagedPath.ID, ruleUnexpanded.ID, ruleWindowsShell.ID,
	}
	return slices.Contains(evident, f.Rule)
}

// CannotStart reports whether a finding says that the server's program never ran.
func CannotStart(f diag.Finding) bool { return f.Rule == ruleCannotStart.ID }

// offerProxy adds the proxy to a finding, as a repair and in its hint. Work is what the proxy would
// do about the fault.
func (o *observation) offerProxy(f diag.Finding, work string) diag.Finding {
	if wrap.IsWrapped(o.Server) || o.proxied {
		return f
	}
	f.Hint += ", or have the proxy " + work
	if o.saved {
		f.Hint += ": clinectl mcp wrap " + o.typedName()
	} else {
		f.Hint += ", as clinectl mcp add offers to"
	}
	return f.WithEntryFix(diag.FixByProxy)
}

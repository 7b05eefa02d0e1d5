package probe

import (
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/wrap"
)

// Cure is the change to an entry that a finding's hint offers. The zero value is none.
type Cure struct {
	Wrap      bool             // run it through the proxy
	Transport config.Transport // dial it by this
	Timeout   bool             // let hosts wait longer for its start
}

// NeedsNoRun reports whether a finding says only what reading the settings files shows too.
func NeedsNoRun(f diag.Finding) bool {
	return slices.Contains([]string{ruleNotLoaded.ID, ruleNotPortable.ID, ruleAbsent.ID, ruleDisabled.ID, ruleManagedPath.ID, ruleUnexpanded.ID}, f.Rule)
}

// CannotStart reports whether a finding says that the server's program never ran.
func CannotStart(f diag.Finding) bool { return f.Rule == ruleCannotStart.ID }

// prescribe records the cure for this run's finding of a rule.
func (o *observation) prescribe(rule diag.Rule, cure Cure) {
	if o.cures == nil {
		o.cures = map[string]Cure{}
	}
	o.cures[rule.ID] = cure
}

// orWrap prescribes the proxy for a fault that it cures, and returns the end of the hint.
func (o *observation) orWrap(rule diag.Rule, cure string) string {
	if wrap.IsWrapped(o.Server) {
		return ""
	}
	o.prescribe(rule, Cure{Wrap: true})
	if !o.saved {
		cure += " once the server is saved"
	}
	return ", or have the proxy " + cure + ": clinectl mcp wrap " + o.typedName()
}

package probe

import (
	"slices"

	"clinectl/internal/diag"
)

// StartedTooSlowly reports whether some host would have stopped waiting for the server to start.
func (r Result) StartedTooSlowly() bool {
	return slices.ContainsFunc(r.Findings, func(f diag.Finding) bool { return f.Rule == ruleSlowStart.ID })
}

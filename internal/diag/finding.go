// Package diag holds what clinectl reports: rules, findings, verdicts and errors, and their printers.
package diag

import (
	"slices"
	"strings"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"   // a host will not load it, or it will not work there
	SeverityWarning Severity = "warning" // it loads, but not as meant
	SeverityNote    Severity = "note"    // advice
)

// Rule describes one kind of finding. `clinectl rules`, SARIF and the manual all read these values.
type Rule struct {
	ID          string   `json:"id"`
	Severity    Severity `json:"severity"`
	Summary     string   `json:"summary"`     // one line
	Explanation string   `json:"explanation"` // what Cline does, and what to do about it
	Fixable     bool     `json:"fixable"`     // whether --fix can ever repair it
}

// RuleIDs returns the ids of rules, in their order.
func RuleIDs(rules []Rule) []string {
	ids := make([]string, len(rules))
	for i, rule := range rules {
		ids[i] = rule.ID
	}
	return ids
}

// Finding is one fault in one place. Its text holds no credential.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Path     string   `json:"path"`   // empty when no file is at fault
	Line     int      `json:"line"`   // from 1; 0 when there is no position
	Column   int      `json:"column"` // in characters, from 1
	Server   string   `json:"server,omitempty"`
	Hosts    []string `json:"hosts"`
	Message  string   `json:"message"` // the cause, and what Cline does as a result
	Hint     string   `json:"hint"`    // the next step
	Fixable  bool     `json:"fixable"`

	Source string `json:"-"` // the line at fault, credentials masked
	// Subject tells apart a server's findings of one rule in a baseline, where a message may be reworded.
	Subject string `json:"-"`
	// OverLimit says that the input was not checked because of its size, so the exit code is "could not run".
	OverLimit bool `json:"-"`
	// Fix holds the edits of --fix, which apply together or not at all.
	Fix      []Edit   `json:"-"`
	EntryFix EntryFix `json:"-"`
}

// Finding returns a finding of this rule for the named hosts.
func (r Rule) Finding(hosts []string, message, hint string) Finding {
	return Finding{Rule: r.ID, Severity: r.Severity, Hosts: List(hosts), Message: message, Hint: hint}
}

// Fails reports whether the findings mean exit code 1: an error, or under strict a warning too.
func Fails(findings []Finding, strict bool) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool {
		return f.Severity == SeverityError || strict && f.Severity == SeverityWarning
	})
}

// ExceedsLimit reports whether an error among the findings is about input that was too large to check.
func ExceedsLimit(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.OverLimit && f.Severity == SeverityError })
}

// Tally gives "1 error, 2 notes", and "" for no findings.
func Tally(findings []Finding) string {
	counts := map[Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	var parts []string
	for _, severity := range []Severity{SeverityError, SeverityWarning, SeverityNote} {
		if counts[severity] > 0 {
			parts = append(parts, Count(counts[severity], string(severity)))
		}
	}
	return strings.Join(parts, ", ")
}

// List returns items, or an empty slice for nil, so that JSON shows [] and never null.
func List[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func (f Finding) withHint() string {
	if f.Hint == "" {
		return f.Message
	}
	return f.Message + "\nhint: " + f.Hint
}

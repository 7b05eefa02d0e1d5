package diag

import "slices"

// Verdict is yes, no, or not reached. In JSON it is true, false or null.
type Verdict int8

// The verdicts.
const (
	Unknown Verdict = iota
	No
	Yes
)

// VerdictOf returns Yes for true and No for false.
func VerdictOf(ok bool) Verdict {
	if ok {
		return Yes
	}
	return No
}

// MarshalJSON implements json.Marshaler.
func (v Verdict) MarshalJSON() ([]byte, error) {
	return []byte([...]string{Unknown: "null", No: "false", Yes: "true"}[v]), nil
}

// Verdicts holds a verdict for each host, by name.
type Verdicts map[string]Verdict

// NewVerdicts gives each of hosts Yes if it is in passed, and No otherwise.
func NewVerdicts(hosts, passed []string) Verdicts {
	verdicts := make(Verdicts, len(hosts))
	for _, name := range hosts {
		verdicts[name] = VerdictOf(slices.Contains(passed, name))
	}
	return verdicts
}

// UnknownVerdicts gives each of hosts Unknown.
func UnknownVerdicts(hosts []string) Verdicts {
	verdicts := make(Verdicts, len(hosts))
	for _, name := range hosts {
		verdicts[name] = Unknown
	}
	return verdicts
}

// Kind says what a checked file is.
type Kind string

// The kinds of file.
const (
	KindSkill    Kind = "skill"
	KindSettings Kind = "settings"
	KindProject  Kind = "project"
	KindIndex    Kind = "index"
	KindLock     Kind = "lock"
	KindRule     Kind = "rule"
	KindWorkflow Kind = "workflow"
	KindHook     Kind = "hook"
	KindSubagent Kind = "subagent"
	KindPlugin   Kind = "plugin"
)

// File is a checked file and whether each host loads it.
type File struct {
	Path  string   `json:"path"`
	Kind  Kind     `json:"kind"`
	Loads Verdicts `json:"loads"`
}

// Report is the result of lint and doctor.
type Report struct {
	Files    []File    `json:"files"`
	Findings []Finding `json:"findings"`
}

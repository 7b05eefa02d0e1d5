package wrap

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"clinectl/config"
)

// Options are what the proxy does beyond relaying. The JSON names are part of the stored format.
type Options struct {
	AllowTools    []string `json:"allowTools,omitempty"`
	DenyTools     []string `json:"denyTools,omitempty"`
	ReadOnly      bool     `json:"readOnly,omitempty"` // only the tools that the server marks so
	Rate          float64  `json:"rate,omitempty"`     // tool calls a second
	MaxConcurrent int      `json:"maxConcurrent,omitempty"`
	MaxResult     int      `json:"maxResult,omitempty"` // bytes
	Log           string   `json:"log,omitempty"`

	OnDemand  bool              `json:"onDemand,omitempty"`
	Idle      Idle              `json:"idle,omitempty"`
	Tools     Form              `json:"tools,omitempty"`
	KeepTools []string          `json:"keepTools,omitempty"`
	LockTools bool              `json:"lockTools,omitempty"`
	Locked    map[string]string `json:"locked,omitempty"` // the digest of each tool that was accepted, by name
	Login     string            `json:"login,omitempty"`  // the secret that holds its OAuth login

	// Team holds the options of the project's file. The person's own come on top, and cannot lift its filters.
	Team *Options `json:"team,omitempty"`
}

// Form is how the model gets a server's tools. The zero value means Full.
type Form string

// The forms.
const (
	Full  Form = "full"
	Trim  Form = "trim"
	Brief Form = "brief"
	Index Form = "index"
)

// Forms returns the names of the forms, from the longest to the shortest.
func Forms() []string { return []string{string(Full), string(Trim), string(Brief), string(Index)} }

// IndexCall is the tool through which the model runs the tools of an index.
const IndexCall = "call_tool"

// IsZero reports whether the proxy only relays.
func (o Options) IsZero() bool { return len(o.Flags()) == 0 && o.Login == "" && o.Team == nil }

// Effective returns the options with the team's in place of those that the person has not set.
func (o Options) Effective() Options {
	if team := o.Team; team != nil {
		o.Idle = cmp.Or(o.Idle, team.Idle)
		o.Rate = cmp.Or(o.Rate, team.Rate)
		o.MaxConcurrent = cmp.Or(o.MaxConcurrent, team.MaxConcurrent)
		o.MaxResult = cmp.Or(o.MaxResult, team.MaxResult)
		o.Tools = cmp.Or(o.Tools, team.Tools)
		o.OnDemand = o.OnDemand || team.OnDemand
		o.ReadOnly = o.ReadOnly || team.ReadOnly
		o.KeepTools = slices.Concat(o.KeepTools, team.KeepTools)
	}
	return o
}

// CheckShared refuses the options that belong to one person or machine, and so not in a project's file.
func (o Options) CheckShared() error {
	if o.Log != "" || o.LockTools || o.Locked != nil || o.Login != "" || o.Team != nil {
		return errors.New("a log, a lock and a login are each person's own, so the project's file cannot hold them")
	}
	return o.Validate()
}

// Flags returns the options as they are given on a command line.
func (o Options) Flags() []string {
	var flags []string
	add := func(given bool, flag, value string) {
		if given {
			flags = append(flags, flag, value)
		}
	}
	for _, glob := range o.AllowTools {
		add(true, "--allow-tool", glob)
	}
	for _, glob := range o.DenyTools {
		add(true, "--deny-tool", glob)
	}
	add(o.Rate != 0, "--rate", formatRate(o.Rate))
	add(o.MaxConcurrent != 0, "--max-concurrent", strconv.Itoa(o.MaxConcurrent))
	add(o.MaxResult != 0, "--max-result", strconv.Itoa(o.MaxResult))
	add(o.Idle != "", "--idle", string(o.Idle))
	add(o.Log != "", "--log", o.Log)
	add(o.Tools != "", "--tools", string(o.Tools))
	for _, glob := range o.KeepTools {
		add(true, "--keep-tool", glob)
	}
	if o.ReadOnly {
		flags = append(flags, "--read-only")
	}
	if o.OnDemand {
		flags = append(flags, "--on-demand")
	}
	if o.LockTools {
		flags = append(flags, "--lock-tools")
	}
	return flags
}

// Validate says why the proxy cannot work with the options, if it cannot.
func (o Options) Validate() error {
	for _, glob := range slices.Concat(o.AllowTools, o.DenyTools, o.KeepTools) {
		if _, err := path.Match(glob, ""); err != nil || glob == "" {
			return fmt.Errorf("%q is not a pattern of tool names, such as read_* or get_[ab]?", glob)
		}
		if strings.Contains(glob, ",") {
			return fmt.Errorf("%q is read as one pattern: repeat the flag for each", glob)
		}
	}
	if o.Rate < 0 || o.MaxConcurrent < 0 || o.MaxResult < 0 {
		return errors.New("a limit cannot be negative")
	}
	if o.Tools != "" && !slices.Contains(Forms(), string(o.Tools)) {
		return fmt.Errorf("%q is no form of tools: the forms are full, trim, brief and index", o.Tools)
	}
	if err := o.Idle.validate(); err != nil {
		return err
	}
	if o.Team != nil {
		return o.Team.CheckShared()
	}
	return nil
}

// Allows reports whether a tool is offered. A pattern that denies it wins over one that allows it.
func (o Options) Allows(tool string) bool {
	return (len(o.AllowTools) == 0 || matchesAny(o.AllowTools, tool)) && !matchesAny(o.DenyTools, tool) &&
		(o.Team == nil || o.Team.Allows(tool))
}

// Keeps reports whether a tool stays whole beside an index or brief tools.
func (o Options) Keeps(tool string) bool { return matchesAny(o.KeepTools, tool) }

func matchesAny(globs []string, tool string) bool {
	// In a tool's name a slash is a character like any other, which * must match.
	flatten := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(flatten(glob), flatten(tool)) // Validate has checked the pattern
		return matched
	})
}

// Literal returns the pattern that matches one tool's name and no other.
func Literal(tool string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, ",", "?").Replace(tool)
}

// ParseRate reads "5/s", "30/m" or "100/h" as calls a second. A bare number counts per second, and 0 is no limit.
func ParseRate(text string) (float64, error) {
	count, unit, _ := strings.Cut(strings.ToLower(text), "/")
	calls, err := strconv.ParseFloat(strings.TrimSpace(count), 64)
	seconds := unitSeconds(strings.TrimSpace(unit))
	if err != nil || seconds == 0 || calls < 0 || math.IsNaN(calls) || math.IsInf(calls, 0) {
		return 0, errors.New("a rate is a number of calls per s, m or h, such as 5/s")
	}
	return calls / seconds, nil
}

// formatRate writes calls a second in the first unit that gives a whole number.
func formatRate(rate float64) string {
	for _, unit := range []string{"s", "m", "h"} {
		text := strconv.FormatFloat(math.Round(rate*unitSeconds(unit)), 'f', 0, 64) + "/" + unit
		if back, _ := ParseRate(text); back == rate {
			return text
		}
	}
	return strconv.FormatFloat(rate, 'f', -1, 64) + "/s"
}

// unitSeconds returns 0 for what is not a unit of a rate.
func unitSeconds(unit string) float64 {
	return map[string]float64{"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}[unit]
}

// TeamKey is the field of an entry in a project's file that holds the options which the team shares.
const TeamKey = "clinectl"

// TeamOptions reads them. An entry without the field has none.
func TeamOptions(entry config.Entry) (*Options, error) {
	field := config.Field(entry.Value, TeamKey)
	if !field.Exists() {
		return nil, nil
	}
	options := &Options{}
	decoder := json.NewDecoder(strings.NewReader(field.Raw))
	decoder.DisallowUnknownFields() // one that is ignored could be a restriction
	err := decoder.Decode(options)
	if err == nil {
		err = options.CheckShared()
	}
	if err == nil && options.Tools == Index && slices.Contains(entry.Server().AutoApprove, IndexCall) {
		err = errors.New(`"autoApprove" names ` + IndexCall + ", which would approve every tool")
	}
	if err != nil {
		return nil, fmt.Errorf("its %q options cannot be used: %s", TeamKey, strings.TrimPrefix(err.Error(), "json: "))
	}
	return options, nil
}

package wrap

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Options are what the proxy does beyond relaying. The JSON names are part of the stored format.
type Options struct {
	AllowTools    []string `json:"allowTools,omitempty"`
	DenyTools     []string `json:"denyTools,omitempty"`
	Rate          float64  `json:"rate,omitempty"` // tool calls a second
	MaxConcurrent int      `json:"maxConcurrent,omitempty"`
	MaxResult     int      `json:"maxResult,omitempty"` // bytes
	Log           string   `json:"log,omitempty"`
}

// IsZero reports whether the proxy only relays.
func (o Options) IsZero() bool { return len(o.Flags()) == 0 }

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
	add(o.Log != "", "--log", o.Log)
	return flags
}

// Validate says why the proxy cannot work with the options, if it cannot.
func (o Options) Validate() error {
	for _, glob := range slices.Concat(o.AllowTools, o.DenyTools) {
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
	return nil
}

// Allows reports whether a tool is offered. A pattern that denies it wins over one that allows it.
func (o Options) Allows(tool string) bool {
	// In a tool's name a slash is a character like any other, which * must match.
	flatten := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	matches := func(glob string) bool {
		matched, _ := path.Match(flatten(glob), flatten(tool)) // Validate has checked the pattern
		return matched
	}
	return (len(o.AllowTools) == 0 || slices.ContainsFunc(o.AllowTools, matches)) && !slices.ContainsFunc(o.DenyTools, matches)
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

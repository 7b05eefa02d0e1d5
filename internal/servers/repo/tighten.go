package repo

import (
	"encoding/json"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
)

// tightenedBy returns the form with whatever takes tools away in a newer one, and with nothing else
// of that. If the newer one does only that, the result equals it.
func (f Form) tightenedBy(newer Form) Form {
	f.Server.Disabled = f.Server.Disabled || newer.Server.Disabled
	f.Server.AutoApprove = common(newer.Server.AutoApprove, f.Server.AutoApprove)
	if newer.Options == nil {
		return f
	}
	var options wrap.Options
	if f.Options != nil {
		options = *f.Options
	}
	options.ReadOnly = options.ReadOnly || newer.Options.ReadOnly
	denied := newer.Options.DenyTools
	options.DenyTools = slices.Concat(denied, without(options.DenyTools, denied))
	allowed, allowsAny := allowedByBoth(options.AllowTools, newer.Options.AllowTools)
	options.AllowTools = allowed
	if !allowsAny {
		options.DenyTools = append(options.DenyTools, "*")
	}
	f.Options = &options
	return f
}

// Flatten returns options that do what the person's and the team's do together, for a server that
// is no longer the team's.
func Flatten(options wrap.Options) wrap.Options {
	if options.Team == nil {
		return options
	}
	own := options.Effective()
	own.Team = nil
	return *Form{Options: &own}.tightenedBy(Form{Options: options.Team}).Options
}

// allowedByBoth returns patterns that match only what both lists allow. An empty list allows
// everything. Where two patterns overlap in a way that no pattern can express, it allows less.
func allowedByBoth(older, newer []string) (patterns []string, allowsAny bool) {
	if len(older) == 0 || len(newer) == 0 {
		return slices.Concat(older, newer), true
	}
	patterns = coveredBy(newer, older)
	if len(patterns) < len(newer) {
		patterns = append(patterns, without(coveredBy(older, newer), patterns)...)
	}
	return patterns, len(patterns) > 0
}

// coveredBy returns the patterns of which it is certain that others match all that they do.
func coveredBy(patterns, others []string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		return !slices.ContainsFunc(others, func(other string) bool { return covers(other, pattern) })
	})
}

func covers(wide, narrow string) bool {
	const special = `*?[\`
	if prefix, isPrefix := strings.CutSuffix(wide, "*"); isPrefix && !strings.ContainsAny(prefix, special) {
		return strings.HasPrefix(narrow, prefix)
	}
	isName := !strings.ContainsAny(narrow, special)
	return wide == narrow || isName && wrap.Options{AllowTools: []string{wide}}.Allows(narrow)
}

// restrictionsIn reads what it can of an entry that cannot be synced, such as one with an option
// from a later clinectl. Its denials must hold all the same.
func restrictionsIn(entry config.Entry) Form {
	form := Form{Server: entry.Server()}
	var read wrap.Options
	_ = json.Unmarshal([]byte(config.Field(entry.Value, wrap.TeamKey).Raw), &read) // it keeps the fields that fit
	isInvalid := func(pattern string) bool { return wrap.Options{DenyTools: []string{pattern}}.Validate() != nil }
	options := wrap.Options{
		AllowTools: slices.DeleteFunc(read.AllowTools, isInvalid),
		DenyTools:  slices.DeleteFunc(read.DenyTools, isInvalid),
		ReadOnly:   read.ReadOnly,
	}
	if !options.IsZero() {
		form.Options = &options
	}
	return form
}

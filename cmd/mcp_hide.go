package cmd

import (
	"errors"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/store"
)

// This file masks values that only a listing, a file or the person knows to be credentials.

// masker hides the values and nothing else. Known.Text would also mask what ForReview must show.
func masker(values redact.Known) func(string) string {
	var replacements []string
	for _, value := range values {
		replacements = append(replacements, value, redact.Mask)
	}
	return strings.NewReplacer(replacements...).Replace
}

// noteMasked tells a person who must judge a server that they have not seen all of it.
func (a *app) noteMasked(server, shown config.Server) {
	if !shown.SameLaunch(server) {
		a.Err.Line("  %s", diag.Dim.Of(redact.Mask+" hides what looks like a credential; --reveal shows it"))
	}
}

// warnUnmasked speaks of values that only a listing calls secret: once saved, nothing tells them from other settings.
func (a *app) warnUnmasked(server config.Server, values redact.Known) {
	if shown := server.Masked(); !shown.MapText(masker(values)).SameLaunch(shown) {
		a.warn("a value that the listing calls secret goes into the settings as plain text, where show, export and diffs will print it",
			"--secret NAME in place of -e keeps it out")
	}
}

// keepFromHistory masks the values in the recorded command line.
func (a *app) keepFromHistory(values redact.Known) {
	a.args = slices.Clone(a.args)
	for i, arg := range a.args {
		a.args[i] = masker(values)(arg)
	}
}

// hideInOutcome masks the values in all that an install has to report, whether it ended in done or in err.
func (a *app) hideInOutcome(values redact.Known, done installed, err error) {
	refused, _ := errors.AsType[findingsError](err)
	for _, findings := range [][]diag.Finding{done.Findings, refused.findings} {
		for i := 0; i < len(findings) && len(values) > 0 && !a.reveal; i++ {
			findings[i].Message, findings[i].Hint = values.Text(findings[i].Message), values.Text(findings[i].Hint)
		}
	}
	a.hideInDiffs(values, done.Changes)
}

func (a *app) hideInDiffs(values redact.Known, changes []store.Result) {
	var asWritten redact.Known
	for _, value := range values {
		quoted := config.Raw(value)
		asWritten = append(asWritten, quoted[1:len(quoted)-1])
	}
	for i := 0; i < len(changes) && len(values) > 0 && !a.reveal; i++ {
		changes[i].Diff = asWritten.Text(changes[i].Diff)
	}
}

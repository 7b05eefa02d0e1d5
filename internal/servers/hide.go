package servers

import (
	"errors"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/store"
)

// This file masks values that only a listing, a file or the person knows to be credentials.

// masker hides the values and nothing else. Known.Text would also mask what a review must show.
func masker(values redact.Known) func(string) string {
	var replacements []string
	for _, value := range values {
		replacements = append(replacements, value, redact.Mask)
	}
	return strings.NewReplacer(replacements...).Replace
}

// Printable returns a server as a result may show it.
func (m Manager) Printable(server config.Server, hidden redact.Known) config.Server {
	if m.Store.Reveal {
		return server
	}
	return server.MapText(masker(hidden)).Masked()
}

func (m Manager) hideInFindings(values redact.Known, findings []diag.Finding) {
	if len(values) == 0 || m.Store.Reveal {
		return
	}
	for i, finding := range findings {
		findings[i].Message = values.Text(finding.Message)
		findings[i].Hint = values.Text(finding.Hint)
	}
}

func (m Manager) hideInError(values redact.Known, err error) error {
	explained, _ := errors.AsType[diag.Explained](err)
	m.hideInFindings(values, explained.Findings)
	return err
}

func (m Manager) hideInDiffs(values redact.Known, changes []store.Result) {
	if len(values) == 0 || m.Store.Reveal {
		return
	}
	var asWritten redact.Known
	for _, value := range values {
		quoted := config.Raw(value)
		asWritten = append(asWritten, quoted[1:len(quoted)-1])
	}
	for i, change := range changes {
		changes[i].Diff = asWritten.Text(change.Diff)
	}
}

package importer

import (
	"cmp"
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/live"
)

// Status says what an import does with a server.
type Status string

// The statuses.
const (
	Added     Status = "added"
	Replaced  Status = "replaced"
	Unchanged Status = "unchanged"
	Skipped   Status = "skipped"
)

// Item is one server of an import.
type Item struct {
	Name   string      `json:"name"`
	Status Status      `json:"status"`
	Draft  draft.Draft `json:"-"`

	missingInputWarnings []diag.Finding // what lint says of the inputs that have no value
}

// Writes reports whether the server is to be saved.
func (it Item) Writes() bool { return it.Status == Added || it.Status == Replaced }

// Place compares a draft with the files that it would go to. Unless replace is set, an existing
// entry is never changed.
func Place(d draft.Draft, files live.Files, replace bool) Item {
	item := Item{Name: d.Server.Name, Status: Added, Draft: d}
	holders := files.Holding(item.Name)
	for _, file := range holders {
		entry, _ := file.Doc.Lookup(item.Name)
		there := entry.Server()
		isSame := isSameServer(d, there)
		changesOptions := len(d.Inputs) == 0 && !sameOptions(d.Server, there)
		changesTransport := d.Server.Type != wrap.Inner(there).Type
		if replace && (!isSame || changesOptions || changesTransport) {
			return Item{Name: item.Name, Status: Replaced, Draft: d}
		}
		if !isSame {
			return item.Skip("a different server of that name is in "+file.Path,
				"replace it with --force, or rename one of them")
		}
		item.Draft = draft.Draft{Server: there} // what the files that lack it will get
	}
	if len(holders) == len(files) {
		item.Status = Unchanged
	}
	return item
}

// isSameServer reports whether an earlier import of the draft could have saved this entry.
func isSameServer(d draft.Draft, there config.Server) bool {
	inner := wrap.Inner(there)
	if d.Server.Type != config.Stdio && inner.Type != config.Stdio {
		d.Server.Type = inner.Type // the import saves the transport that the server turns out to speak
	}
	// An entry whose inputs have been filled in is still the same server. Replacing it would put the
	// placeholders back.
	return d.Fits(there) || d.Fits(inner) || d.Fill(nil).SameLaunch(there)
}

func sameOptions(a, b config.Server) bool {
	return a.Disabled == b.Disabled && slices.Equal(a.AutoApprove, b.AutoApprove) &&
		cmp.Or(a.Timeout, host.DefaultTimeout) == cmp.Or(b.Timeout, host.DefaultTimeout)
}

// Complete fills the server's inputs with the answers, and reports those that still have no value.
func (it Item) Complete(answers map[string]string) Item {
	d := it.Draft.With(answers)
	it.Draft = d
	it.Draft.Server = d.Fill(nil)
	it.Draft.Inputs = nil
	it.Draft.Findings = slices.Clone(d.Findings)

	hint := "correct it, and import again"
	for _, input := range d.Missing() {
		hint = "give it with: --input " + diag.Shell(input.ID+"=VALUE")
		message := fmt.Sprintf("%s still needs a value for %s", it.Name, input.Question())
		finding := ruleValue.Finding(nil, message, hint+" --force")
		finding.Server = it.Name
		it.Draft.Findings = append(it.Draft.Findings, finding)
	}
	if err := it.Draft.Server.Validate(); err != nil {
		return it.Skip(err.Error(), hint)
	}
	it.missingInputWarnings = warningsAboutMissingInputs(d)
	return it
}

// warningsAboutMissingInputs returns the lint warnings that would go away if every input
// of the draft had a value.
func warningsAboutMissingInputs(d draft.Draft) []diag.Finding {
	someValues := map[string]string{}
	for _, input := range d.Missing() {
		someValues[input.ID] = "value"
	}
	if len(someValues) == 0 {
		return nil
	}
	options := config.LintOptions{Hosts: host.All}
	whenFilled := config.Warnings(d.Fill(someValues), options)
	return slices.DeleteFunc(config.Warnings(d.Fill(nil), options), func(f diag.Finding) bool {
		return hasMessage(whenFilled, f)
	})
}

// HasReported reports whether a finding only says again that an input of the server has no value.
func (it Item) HasReported(finding diag.Finding) bool {
	return hasMessage(it.missingInputWarnings, finding)
}

func hasMessage(findings []diag.Finding, of diag.Finding) bool {
	return slices.ContainsFunc(findings, func(f diag.Finding) bool { return f.Message == of.Message })
}

// Skip returns the item as one that is not imported, with the reason.
func (it Item) Skip(why, hint string) Item {
	finding := ruleSkipped.Finding(nil, fmt.Sprintf("%q is not imported: %s", it.Name, why), hint)
	finding.Server = it.Name
	return Item{Name: it.Name, Status: Skipped, Draft: draft.Draft{Findings: []diag.Finding{finding}}}
}

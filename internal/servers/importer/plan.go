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

	aboutBlanks []diag.Finding // what lint says of the inputs that stay open
}

// Writes reports whether the server is to be saved.
func (it Item) Writes() bool { return it.Status == Added || it.Status == Replaced }

// Narrow keeps the named servers, or all if there is no name, and fills in the values, by input ID.
func (im Import) Narrow(names []string, values map[string]string) (Import, error) {
	var known []string
	for _, d := range im.Servers {
		known = append(known, d.Server.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) && !slices.ContainsFunc(im.Findings, func(f diag.Finding) bool { return f.Server == name }) {
			return Import{}, diag.UnknownName("server to import", name, known, "the same command with --dry-run and without --only")
		}
	}
	unwanted := func(name string) bool { return len(names) > 0 && !slices.Contains(names, name) }
	im.Findings = slices.DeleteFunc(slices.Clone(im.Findings), func(f diag.Finding) bool { return unwanted(f.Server) })
	im.Servers = slices.DeleteFunc(slices.Clone(im.Servers), func(d draft.Draft) bool { return unwanted(d.Server.Name) })
	for id := range values {
		if !slices.ContainsFunc(im.Servers, func(d draft.Draft) bool { return d.Has(id) }) {
			return Import{}, diag.Usage("no server to import has the input %q", id).
				WithHint("see their inputs with --dry-run and without --input")
		}
	}
	for i, d := range im.Servers {
		if err := d.Check(values); err != nil {
			return Import{}, diag.Usage("--input: %w", err)
		}
		im.Servers[i] = d.With(values)
	}
	return im, nil
}

// Place compares a draft with the files that it would go to. Without replace, no entry there is to change.
func Place(d draft.Draft, files live.Files, replace bool) Item {
	item := Item{Name: d.Server.Name, Status: Added, Draft: d}
	holders := files.Holding(item.Name)
	for _, file := range holders {
		entry, _ := file.Doc.Lookup(item.Name)
		there := entry.Server()
		// An entry with a blank filled in is still this one, and must not get its placeholder back.
		same := d.Fits(there) || d.Fits(wrap.Inner(there)) || d.Fill(nil).SameLaunch(there)
		switch {
		case replace && (!same || len(d.Inputs) == 0 && !sameOptions(d.Server, there)):
			item.Status, item.Draft = Replaced, d
			return item
		case !same:
			return item.skip("a different server of that name is in "+file.Path, "replace it with --force, or rename one of them")
		}
		item.Draft = draft.Draft{Server: there} // what the files that lack it will get
	}
	if len(holders) == len(files) {
		item.Status = Unchanged
	}
	return item
}

func sameOptions(a, b config.Server) bool {
	return a.Disabled == b.Disabled && slices.Equal(a.AutoApprove, b.AutoApprove) &&
		cmp.Or(a.Timeout, host.DefaultTimeout) == cmp.Or(b.Timeout, host.DefaultTimeout)
}

// Complete fills the server's inputs with the answers, and reports those that stay open.
func (it Item) Complete(answers map[string]string) Item {
	d := it.Draft.With(answers)
	it.Draft = draft.Draft{Server: d.Fill(nil), Login: d.Login, Findings: slices.Clone(d.Findings)}
	hint, filled := "correct it, and import again", map[string]string{}
	for _, in := range d.Missing() {
		filled[in.ID] = "value"
		hint = "give it with: --input " + diag.Shell(in.ID+"=VALUE")
		finding := ruleValue.Finding(nil, fmt.Sprintf("%s still needs a value for %s", it.Name, in.Question()), hint+" --force")
		finding.Server = it.Name
		it.Draft.Findings = append(it.Draft.Findings, finding)
	}
	if err := it.Draft.Server.Validate(); err != nil {
		return it.skip(err.Error(), hint)
	}
	if len(filled) > 0 {
		options := config.LintOptions{Hosts: host.All}
		anyway := config.Warnings(d.Fill(filled), options)
		it.aboutBlanks = slices.DeleteFunc(config.Warnings(it.Draft.Server, options), func(f diag.Finding) bool {
			return hasMessage(anyway, f)
		})
	}
	return it
}

// HasReported reports whether a finding only says again that an input of the server has no value.
func (it Item) HasReported(finding diag.Finding) bool { return hasMessage(it.aboutBlanks, finding) }

func hasMessage(findings []diag.Finding, of diag.Finding) bool {
	return slices.ContainsFunc(findings, func(f diag.Finding) bool { return f.Message == of.Message })
}

func (it Item) skip(why, hint string) Item {
	finding := ruleSkipped.Finding(nil, fmt.Sprintf("%q is not imported: %s", it.Name, why), hint)
	finding.Server = it.Name
	return Item{Name: it.Name, Status: Skipped, Draft: draft.Draft{Findings: []diag.Finding{finding}}}
}

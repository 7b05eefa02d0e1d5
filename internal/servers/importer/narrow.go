package importer

import (
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/servers/draft"
)

// Narrow keeps the named servers, or all if there is no name, and fills in the values, by input ID.
func (im Import) Narrow(names []string, values map[string]string) (Import, error) {
	if err := im.checkNames(names); err != nil {
		return Import{}, err
	}
	isUnwanted := func(name string) bool { return len(names) > 0 && !slices.Contains(names, name) }
	im.Findings = slices.DeleteFunc(slices.Clone(im.Findings), func(f diag.Finding) bool {
		return isUnwanted(f.Server)
	})
	im.Servers = slices.DeleteFunc(slices.Clone(im.Servers), func(d draft.Draft) bool {
		return isUnwanted(d.Server.Name)
	})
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

// checkNames accepts the name of a skipped server too, so that its finding can say why.
func (im Import) checkNames(names []string) error {
	var known []string
	for _, d := range im.Servers {
		known = append(known, d.Server.Name)
	}
	for _, name := range names {
		wasSkipped := slices.ContainsFunc(im.Findings, func(f diag.Finding) bool { return f.Server == name })
		if !slices.Contains(known, name) && !wasSkipped {
			const lister = "the same command with --dry-run and without --only"
			return diag.UnknownName("server to import", name, known, lister)
		}
	}
	return nil
}

package lint

import "clinectl/internal/diag"

// Unreadable returns the report on a file that the caller could not read, as Run would give it.
func (l Linter) Unreadable(path string, kind diag.Kind, err error) diag.Report {
	r := l.unreadable(target{path: path, shown: path, kind: kind}, err)
	r.file.Path = path
	for i := range r.findings {
		r.findings[i].Path = path
	}
	return diag.Report{Files: []diag.File{r.file}, Findings: r.findings}
}

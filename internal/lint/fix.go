package lint

import (
	"bytes"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"clinectl/internal/diag"
	"clinectl/internal/store"
)

// maxRounds ends the repair of a file even if two fixes undo each other.
const maxRounds = 50

// Fix applies the fixes of check's findings, and checks again until none is left: one repair can uncover the next fault.
func Fix(data []byte, check func(data []byte) []diag.Finding) []byte {
	for range maxRounds {
		fixed, err := udiff.ApplyBytes(data, compatibleEdits(check(data)))
		if err != nil || bytes.Equal(fixed, data) {
			break
		}
		data = fixed
	}
	return data
}

// compatibleEdits takes each finding's edits whole, or leaves them for the next round if they touch one already taken.
func compatibleEdits(findings []diag.Finding) []udiff.Edit {
	var taken []udiff.Edit // in order
	locate := func(edit diag.Edit) int {
		i, _ := slices.BinarySearchFunc(taken, edit.Start, func(e udiff.Edit, start int) int { return e.End - start })
		return i
	}
	touches := func(edit diag.Edit) bool {
		i := locate(edit)
		return i < len(taken) && taken[i].Start <= edit.End
	}
	for _, finding := range findings {
		if slices.ContainsFunc(finding.Fix, touches) {
			continue
		}
		for _, edit := range finding.Fix {
			i := locate(edit)
			for i < len(taken) && taken[i].Start <= edit.Start && taken[i].End <= edit.Start {
				i++
			}
			taken = slices.Insert(taken, i, udiff.Edit{Start: edit.Start, End: edit.End, New: edit.New})
		}
	}
	return taken
}

// Fixed returns a file's bytes with the fixes that allow accepts.
func (l Linter) Fixed(file Input, allow func(diag.Finding) bool) []byte {
	return Fix(file.Data, func(data []byte) []diag.Finding {
		file.Data = data
		return slices.DeleteFunc(l.check(file).findings, func(f diag.Finding) bool { return !f.Fixable || !allow(f) })
	})
}

// Fixes plans one change for each file of a report that has a fix that allow accepts.
func (l Linter) Fixes(report diag.Report, allow func(diag.Finding) bool) []store.Change {
	wanted := map[string]bool{}
	for _, finding := range report.Findings {
		wanted[finding.Path] = wanted[finding.Path] || finding.Fixable && allow(finding)
	}
	var changes []store.Change
	planned := map[string]bool{} // links give one file several names
	for _, file := range report.Files {
		path := l.Env.Abs(file.Path)
		if !wanted[file.Path] || planned[realPath(path)] {
			continue
		}
		planned[realPath(path)] = true
		changes = append(changes, tableRow(file.Kind).edit(path, func(old []byte) ([]byte, error) {
			if old == nil {
				return nil, nil // deleted since it was checked
			}
			return l.Fixed(Input{Path: path, Kind: file.Kind, Data: old, shown: file.Path}, allow), nil
		}))
	}
	return changes
}

// after returns a Linter that sees the files as these results left them, or as a preview's would.
func (l Linter) after(results []store.Result) Linter {
	l.unsaved = make(map[string][]byte, len(results))
	for _, result := range results {
		l.unsaved[realPath(result.Path)] = result.Data
	}
	return l
}

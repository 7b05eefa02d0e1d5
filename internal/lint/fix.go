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

// Repair is the planned repair of one file.
type Repair struct {
	Change store.Change
	path   string // the real one
	fix    func(data []byte) []byte
}

// Repairs plans to fix the files of a report. Only findings that allow accepts are fixed.
func (l Linter) Repairs(report diag.Report, allow func(diag.Finding) bool) []Repair {
	wanted := map[string]bool{}
	for _, finding := range report.Findings {
		wanted[finding.Path] = wanted[finding.Path] || finding.Fixable && allow(finding)
	}
	var repairs []Repair
	planned := map[string]bool{}
	for _, file := range report.Files {
		if !wanted[file.Path] {
			continue
		}
		t := target{path: l.Env.Abs(file.Path), shown: file.Path, kind: file.Kind}
		if repair := l.repair(t, allow); !planned[repair.path] {
			repairs, planned[repair.path] = append(repairs, repair), true
		}
	}
	return repairs
}

func (l Linter) repair(t target, allow func(diag.Finding) bool) Repair {
	fix := func(data []byte) []byte {
		return Fix(data, func(data []byte) []diag.Finding {
			return slices.DeleteFunc(l.check(t, data).findings, func(f diag.Finding) bool {
				f.Path = t.shown
				return !f.Fixable || !allow(f)
			})
		})
	}
	plan := store.EditSettings
	if t.kind == diag.KindSkill {
		plan = store.EditFile
	}
	change := plan(t.path, func(old []byte) ([]byte, error) {
		if old == nil {
			return nil, nil // deleted since it was checked
		}
		return fix(old), nil
	})
	return Repair{Change: change, path: realPath(t.path), fix: fix}
}

// After returns a Linter that sees the files as the repairs would leave them.
func (l Linter) After(repairs []Repair) Linter {
	unsaved := make(map[string][]byte, len(repairs))
	for _, repair := range repairs {
		if data, err := l.read(repair.path); err == nil {
			unsaved[repair.path] = repair.fix(data)
		}
	}
	l.unsaved = unsaved
	return l
}

package config

import (
	"cmp"
	"slices"

	"clinectl/internal/diag"
)

// Warnings returns what would load but mislead if s were saved. The findings have no place, and so no edits:
// those that lint --fix could repair have diag.FixFields.
func Warnings(s Server, opts LintOptions) []diag.Finding {
	found := lintEntry(s.Name, Encode(s), opts)
	findings := make([]diag.Finding, len(found))
	for i, f := range found {
		findings[i] = f.WithFix()
		if f.Fixable {
			findings[i].EntryFix = diag.FixFields
		}
	}
	return findings
}

// Fixed returns s with the fixes that lint --fix would make to it in a file.
func Fixed(s Server, opts LintOptions) Server {
	const maxFixes = 50
	text := Encode(s)
	for range maxFixes {
		found := lintEntry(s.Name, text, opts)
		i := slices.IndexFunc(found, func(f placed) bool { return f.Fixable })
		if i < 0 {
			break
		}
		lastFirst := slices.SortedFunc(slices.Values(found[i].Fix), func(a, b diag.Edit) int { return cmp.Compare(b.Start, a.Start) })
		for _, edit := range lastFirst {
			text = text[:edit.Start] + edit.New + text[edit.End:]
		}
	}
	fixed := Entry{Name: s.Name, Member: Member{Value: parseValue(text)}}.Server()
	s.Command = fixed.Command
	s.Args = fixed.Args
	s.Cwd = fixed.Cwd
	s.Env = fixed.Env
	s.URL = fixed.URL
	s.Headers = fixed.Headers
	return s
}

func lintEntry(name, text string, opts LintOptions) []placed {
	l := newLinter(opts)
	l.text = text
	l.entry(Entry{Name: name, Member: Member{Value: parseValue(text)}}).checkMeaning()
	return l.found
}

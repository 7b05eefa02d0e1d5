package store

import (
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"clinectl/internal/diag"
	"clinectl/internal/redact"
)

// diff shows what a step means.
func (s Store) diff(st step) string {
	if s.Explain == nil || st.Kind == kindTree || st.Kind == kindMove {
		return st.diff(s.Reveal)
	}
	explain := func(file Tree) Tree {
		if file == nil {
			return nil
		}
		return Tree{".": {Mode: file["."].Mode, Data: s.Explain(file["."].Data)}}
	}
	explained := st
	explained.Before = explain(st.Before)
	explained.After = explain(st.After)
	if explained.Before.equal(explained.After) && !st.Before.equal(st.After) {
		return diag.SafeLine(st.Path) + ": only the details of how Cline starts clinectl change\n"
	}
	return explained.diff(s.Reveal)
}

func (st step) diff(reveal bool) string {
	if st.Kind == kindMove {
		return fmt.Sprintf("rename from %s\nrename to %s\n", diag.SafeLine(st.Path), diag.SafeLine(st.To))
	}
	var diff strings.Builder
	for _, name := range changedNames(st.Before, st.After) {
		path := filepath.Join(st.Path, filepath.FromSlash(name))
		mask := st.mask(path)
		if reveal {
			mask = func(text string) string { return text }
		}
		diff.WriteString(diffNodes(diag.SafeLine(path), st.Before.only(name), st.After.only(name), mask))
	}
	return diff.String()
}

// mask returns what hides the credentials in one of the step's files.
func (st step) mask(path string) func(string) string {
	mask := redact.Text
	if st.Kind == kindSettings || filepath.Ext(path) == ".json" {
		mask = redact.JSON
	}
	switch {
	case st.Kind == kindFile && strings.HasSuffix(path, ".lock.json"):
		return redact.MaskTokens // its commits and hashes look random, and are what is reviewed
	case st.Kind == kindTree || filepath.Ext(path) == ".md":
		return func(text string) string { return showingCommands(text, mask(text)) }
	}
	return mask
}

// showingCommands brings back each line in which a mask covers shell syntax, as in
// TOKEN="$(curl …)": no one should approve code that they cannot see.
func showingCommands(text, masked string) string {
	syntax := func(line string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune("`(|&;<> \t", r) {
				return r
			}
			return -1
		}, line)
	}
	lines := strings.Split(text, "\n")
	for i, shown := range strings.SplitN(masked, "\n", len(lines)) {
		if shown != lines[i] && syntax(shown) != syntax(lines[i]) {
			shown = redact.MaskTokens(lines[i])
		}
		lines[i] = shown
	}
	return strings.Join(lines, "\n")
}

func diffNodes(path string, before, after Tree, mask func(string) string) string {
	was := before["."]
	is := after["."]
	from := path
	to := path
	note := ""
	switch {
	case before == nil:
		from = "/dev/null"
	case after == nil:
		to = "/dev/null"
	case was.Mode != is.Mode:
		note = fmt.Sprintf("mode of %s: %04o -> %04o\n", path, was.Mode.Perm(), is.Mode.Perm())
	}
	switch {
	case was.Mode.IsDir() || is.Mode.IsDir():
		return note
	case (was.Mode|is.Mode)&fs.ModeSymlink != 0:
		return fmt.Sprintf("link %s: %q -> %q\n", path, was.Data, is.Data)
	case bytes.IndexByte(was.Data, 0) >= 0 || bytes.IndexByte(is.Data, 0) >= 0:
		return note + fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	}
	return note + maskedDiff(from, to, string(was.Data), string(is.Data), mask)
}

// maskedDiff compares the real texts and shows the masked ones, so that a changed credential still shows as a change.
func maskedDiff(from, to, before, after string, mask func(string) string) string {
	diff, err := udiff.ToUnifiedDiff(from, to, before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil {
		return fmt.Sprintf("Files %s and %s differ\n", from, to)
	}
	shownBefore := slices.Collect(strings.Lines(mask(before)))
	shownAfter := slices.Collect(strings.Lines(mask(after)))
	grown := 0
	for _, hunk := range diff.Hunks {
		old := hunk.FromLine - 1
		for i, line := range hunk.Lines {
			shown := shownBefore
			at := old
			switch line.Kind {
			case udiff.Insert:
				shown = shownAfter
				at = old + grown
				grown++
			case udiff.Delete:
				grown--
				old++
			case udiff.Equal:
				old++
			}
			hunk.Lines[i].Content = ""
			if at < len(shown) { // a mask can leave the last line empty
				hunk.Lines[i].Content = shown[at]
			}
		}
	}
	return diff.String()
}

// Diff returns the diff of an edit as Preview would show it, for bytes that are not on disk yet.
func (s Store) Diff(path string, before, after []byte) string {
	file := func(data []byte) Tree {
		if data == nil {
			return nil
		}
		return Tree{".": {Data: data}}
	}
	return s.diff(step{Kind: kindFile, Path: path, Before: file(before), After: file(after)})
}

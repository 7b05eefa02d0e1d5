package diag

import (
	"errors"
	"strings"
	"testing"
)

func TestNoControlSequenceGetsThrough(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\u202e\rb"
	var out strings.Builder
	p := Printer{W: &out}
	p.Line("%s %v %s", hostile, errors.New(hostile), Red.Of(hostile))
	p.Table(nil, [][]Styled{{Plain.Of(hostile)}})
	p.Diff("+" + hostile + "\n")
	p.Error(hostile+"\n"+hostile, hostile)
	p.Findings([]Finding{{Path: hostile, Line: 1, Message: hostile, Source: hostile, Hint: hostile}})
	if err := p.JSON("a\x1b\u009b"); err != nil || strings.ContainsAny(out.String(), "\x1b\u009b\u202e\r") {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestAFindingPointsAtItsColumn(t *testing.T) {
	var out strings.Builder
	Printer{W: &out}.Findings([]Finding{{Rule: "r", Severity: SeverityError, Path: "f", Line: 12, Column: 4, Hosts: []string{"cli"},
		Message: "m", Hint: "h", Source: "日本 x"}})
	if want := "f:12:4: error: m [r] (cli)\n  12 | 日本 x\n     |      ^\n  hint: h\n"; out.String() != want {
		t.Errorf("got\n%s", out.String())
	}
}

func TestATableAlignsWideTextAndFitsTheTerminal(t *testing.T) {
	var out strings.Builder
	Printer{W: &out, Width: 26}.Table([]string{"a", "b"}, [][]Styled{{Plain.Of("日本"), Plain.Of(strings.Repeat("x", 30))}})
	if want := "A     B\n日本  " + strings.Repeat("x", 19) + "…\n"; out.String() != want {
		t.Errorf("got\n%s", out.String())
	}
}

func TestASourceLineAndALastColumnFitTheTerminal(t *testing.T) {
	var out strings.Builder
	p := Printer{W: &out, Columns: 80}
	long := strings.Repeat("word ", 40)
	for _, column := range []int{1, 45, 100, 199} {
		p.Findings([]Finding{{Path: "f", Line: 120, Column: column, Source: long}})
	}
	p.Table(nil, [][]Styled{{Plain.Of(strings.Repeat("n", 70)), Plain.Of(long)}})
	for line := range strings.SplitSeq(out.String(), "\n") {
		if len([]rune(line)) > 80 {
			t.Errorf("too long: %s", line)
		}
	}
}

func TestNearest(t *testing.T) {
	for typed, want := range map[string]string{"memroy": "memory", "GitHub": "github", "files": "filesystem", "zzz": ""} {
		if got, _ := Nearest(typed, []string{"memory", "github", "filesystem"}); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typed, got, want)
		}
	}
}

func TestShellQuotesWhatAShellWouldRead(t *testing.T) {
	t.Setenv("MSYSTEM", "MINGW64") // POSIX quoting on Windows too, as in Git Bash
	got := Shell("a", "b c", "$(x)", "it's", "#", "")
	want := `a 'b c' '$(x)' 'it'\''s' '#' ''`
	if got != want {
		t.Errorf("got %s", got)
	}
}

package diag

import "testing"

func TestEachDialectQuotesAWord(t *testing.T) {
	for _, test := range []struct{ word, posix, cmd, powerShell string }{
		{"notes", "notes", "notes", "notes"},
		{"", "''", `""`, `""`},
		{`C:\a`, `'C:\a'`, `C:\a`, `C:\a`},
		{`C:\my dir\`, `'C:\my dir\'`, `"C:\my dir\\"`, `"C:\my dir\\"`},
		{"a&b", "'a&b'", `"a&b"`, `"a&b"`},
		{"@acme/x", "@acme/x", `"@acme/x"`, `"@acme/x"`},
		{"${env:A}", "'${env:A}'", `"${env:A}"`, "'${env:A}'"},
		{"%A%", "%A%", `^"^%A^%^"`, `"%A%"`},
		{`it's "a"`, `'it'\''s "a"'`, `^"it's \^"a\^"^"`, `'it''s "a"'`},
	} {
		for dialect, want := range map[Dialect]string{POSIX: test.posix, Cmd: test.cmd, PowerShell: test.powerShell} {
			if got := dialect.Join(test.word); got != want {
				t.Errorf("dialect %d wrote %s as %s, want %s", dialect, test.word, got, want)
			}
		}
	}
}

package host

import (
	"strings"
	"testing"
)

func TestAlteredByCmd(t *testing.T) {
	for _, line := range [][]string{
		{`C:\Program Files\nodejs\node.exe`}, {`C:\a=b\x.exe`}, {"tools/x.exe"}, {"node", `C:\my dir\a.js`}, {"node", `{"a":"b"}`},
		{"node", ""}, {"node", "%USERNAME%"}, {"node", "%PATH:a=b%"}, {"node", "https://example.com/?a=1&b=2"}, {"npx", "notes@^1"},
		{"node", "a\tb"}, {"node", strings.Repeat("x", 9000)}, {"cmd", "/c", "npx", "a b"},
	} {
		if word, altered := AlteredByCmd("windows", line[0], line[1:]); !altered || word != line[len(line)-1] {
			t.Errorf("%.60q: got %.60q, %v", line, word, altered)
		}
		if _, altered := AlteredByCmd("linux", line[0], line[1:]); altered {
			t.Errorf("%.60q is altered on Linux, where there is no shell", line)
		}
	}
	for _, line := range [][]string{
		{"npx", "-y", "@acme/notes@1.2.3", `--dir=C:\notes\`}, {`C:\PROGRA~1\x.exe`, "a,b;c=(d)", "100%", "a%20b%20c", "$A", "it's", "数据"},
		{"C:/tools/x.exe"}, {"cmd", "/c", "npx -y notes"},
	} {
		if word, altered := AlteredByCmd("windows", line[0], line[1:]); altered {
			t.Errorf("%q: %q is taken for altered", line, word)
		}
	}
}

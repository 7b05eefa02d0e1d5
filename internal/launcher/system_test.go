package launcher

import (
	"slices"
	"strings"
	"testing"
)

func TestMismatch(t *testing.T) {
	for _, c := range []struct {
		goos, line string
		found      bool
		want       Mismatch
	}{
		{"linux", `cmd /c npx -y a`, false, Mismatch{"Windows", "cmd /c", true}},
		{"darwin", `npx.cmd -y a`, false, Mismatch{"Windows", "npx.cmd", true}},
		{"linux", `node C:\tools\x.js`, true, Mismatch{"Windows", `C:\tools\x.js`, true}},
		{"linux", `npx -y files D:/data`, true, Mismatch{"Windows", "D:/data", false}},
		{"windows", `node /Users/me/x.js`, true, Mismatch{"macOS or Linux", "/Users/me/x.js", true}},
		{"linux", `cmd.exe /c node C:\tools\x.js`, true, Mismatch{}}, // WSL
		{"linux", `ssh box C:\tools\x.exe`, true, Mismatch{}},
		{"windows", `cmd /c node C:\tools\x.js`, true, Mismatch{}},
		{"windows", `docker run -i img /home/data`, true, Mismatch{}},
	} {
		words := strings.Fields(c.line)
		if got, _ := Read(words[0], words[1:]).Mismatch(c.goos, "", c.found); got != c.want {
			t.Errorf("%s on %s: got %v, want %v", c.line, c.goos, got, c.want)
		}
	}
}

func TestWithoutCmd(t *testing.T) {
	for _, args := range [][]string{{"/d", "/c", "npx.cmd", "-y", "a"}, {"/c", "npx -y a"}} {
		if got := Read("cmd", args).WithoutCmd(args); !slices.Equal(got, []string{"npx", "-y", "a"}) {
			t.Errorf("%q gives %q", args, got)
		}
	}
}

package scaffold

import (
	"go/format"
	"path"
	"strings"
	"testing"
)

func TestCheckServerName(t *testing.T) {
	for _, name := range []string{"a", "7", "Tickets", "my-server_2", strings.Repeat("x", 53)} {
		if err := CheckServerName(name); err != nil {
			t.Errorf("%q: %v", name, err)
		}
	}
	for _, name := range []string{"", ".", "..", "a/b", "a b", "a.b", `a"b`, "{{.Dir}}", "-a", "_a", "é", strings.Repeat("x", 54)} {
		if CheckServerName(name) == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestServerProjectsArePortableAndFormatted(t *testing.T) {
	for _, lang := range ServerLanguages() {
		for _, overHTTP := range []bool{false, true} {
			tree, err := Server{Name: "notes", Lang: lang, HTTP: overHTTP, Dir: "/private/notes"}.render()
			if err != nil {
				t.Fatal(err)
			}
			for name, file := range tree {
				if strings.Contains(string(file.Data), "/private") {
					t.Errorf("%s: %s names the folder that it was made in", lang, name)
				}
				if formatted, _ := format.Source(file.Data); path.Ext(name) == ".go" && string(formatted) != string(file.Data) {
					t.Errorf("%s is not as gofmt writes it", name)
				}
			}
		}
	}
}

func TestServerCommandsOnWindows(t *testing.T) {
	t.Setenv("MSYSTEM", "MINGW64") // POSIX quoting on Windows too, as in Git Bash
	for lang, want := range map[string]string{"python": "-- .venv/Scripts/python.exe main.py", "go": "-- ./server.exe"} {
		commands := Server{Name: "notes", Lang: lang, Dir: `C:\src\notes`, Windows: true}.Commands()
		if got := commands[len(commands)-1]; got != `clinectl mcp add notes --cwd 'C:\src\notes' `+want {
			t.Errorf("%s: %s", lang, got)
		}
	}
}

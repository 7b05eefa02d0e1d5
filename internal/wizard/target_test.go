package wizard

import (
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clinectl/config"
	"clinectl/internal/servers"
	"clinectl/internal/servers/importer"
	"clinectl/internal/testutil/seeded"
	"clinectl/platform"
)

// typeCommand reads a line as the question does, on a machine where any program counts as installed.
func typeCommand(goos, line string, restore *strings.Replacer) (server config.Server, err error) {
	env, err := platform.Current()
	if err != nil {
		return server, err
	}
	env.OS = goos
	w := wizard{Env: env}
	w.given.NoVerify = true
	err = w.setCommand(&server, line, restore)
	return server, err
}

func TestCommandLineIsReadAsAShellWould(t *testing.T) {
	home, _ := os.UserHomeDir()
	for line, want := range map[string]config.Server{
		`notes "two words" it\'s`: {Command: "notes", Args: []string{"two words", "it's"}},
		`$ notes \ --fast`:        {Command: "notes", Args: []string{"--fast"}},
		`A=1 B='x y' notes C=2`: {Command: "notes", Args: []string{"C=2"},
			Env: map[string]string{"A": "1", "B": "x y"}},
		`notes ~/docs a~`:           {Command: "notes", Args: []string{home + "/docs", "a~"}},
		`sh -c 'cd x && notes' '|'`: {Command: "sh", Args: []string{"-c", "cd x && notes", "|"}},
		`claude mcp add n -s user -e A=1 -- npx -y notes`: {Command: "npx", Args: []string{"-y", "notes"},
			Env: map[string]string{"A": "1"}},
		`/opt/a=b/notes`: {Command: "/opt/a=b/notes"},
	} {
		want.Type = config.Stdio
		if got, err := typeCommand("linux", line, strings.NewReplacer()); err != nil || !got.SameLaunch(want) {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
	}
	for line, want := range map[string]string{
		"": "give the program", "A=1": "give the program", `notes "a`: "quote", "cd x && notes": "sh -c", "notes &": "sh -c",
		"claude mcp add n --unknown x": "installs a server into claude", "codex mcp add n": "own command",
		"claude mcp add -e A=1 B=2 n -- notes": "own command",
	} {
		if _, err := typeCommand("linux", line, strings.NewReplacer()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestPastedInstallLine(t *testing.T) {
	line, ok := importer.SoleLine("```sh\n# add it\nclaude mcp add -t http docs https://example.com/mcp \\\n  --header 'X-Team: " +
		"blue'\n```\n")
	got, err := typeCommand("linux", line, strings.NewReplacer())
	want := config.Server{Type: config.StreamableHTTP, URL: "https://example.com/mcp", Headers: map[string]string{"X-Team": "blue"}}
	if !ok || err != nil || !got.SameLaunch(want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, text := range []string{"", "cd x\nnotes", `{"command": "notes"}`, `"a": {"url": "x"}`} {
		if line, ok := importer.SoleLine(text); ok {
			t.Errorf("%q gave the line %q", text, line)
		}
	}
}

func TestWindowsPathsKeepTheirBackslashes(t *testing.T) {
	got, err := importer.SplitLine(`"C:\Program Files\node.exe" C:\src\notes.js`, true)
	if err != nil || !slices.Equal(got, []string{`C:\Program Files\node.exe`, `C:\src\notes.js`}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEditingChangesNothingByItself(t *testing.T) {
	word := rapid.OneOf(
		rapid.StringMatching(`[a-z '"$*#=&|\\é]{0,8}`),
		rapid.SampledFrom([]string{"--token", "--password=hunter2x", "typed-unseen", "https://me:hunter2x@example.com/?key=hunter2x"}))
	seeded.Check(t, func(t *rapid.T) {
		server := config.Server{Type: config.Stdio, Command: "notes", Args: rapid.SliceOfN(word, 0, 6).Draw(t, "args")}
		goos := rapid.SampledFrom([]string{"linux", "windows"}).Draw(t, "system")
		line, restore := editableTarget(answers{Server: server, Hidden: []string{"typed-unseen"}})
		if strings.Contains(line, "hunter2x") || strings.Contains(line, "typed-unseen") {
			t.Fatalf("a credential shows in %s", line)
		}
		if got, err := typeCommand(goos, line, restore); err != nil || !got.SameLaunch(server) {
			t.Fatalf("%s gave %q, %v", line, got.Args, err)
		}
	})
}

func FuzzSplitLine(f *testing.F) {
	f.Add(`$ A=1 notes "a b" \ 'c' && d`)
	f.Fuzz(func(t *testing.T, line string) {
		words, err := importer.SplitLine(line, false)
		if err != nil {
			return
		}
		if again, err := importer.SplitLine(importer.JoinLine(words), false); err != nil || !slices.Equal(again, words) {
			t.Errorf("%q, quoted again, gave %q, %v", words, again, err)
		}
	})
}

func TestCommandHasAFlagForEachAnswer(t *testing.T) {
	t.Setenv("MSYSTEM", "MINGW64") // POSIX quoting on Windows too, as in Git Bash
	for want, given := range map[string]answers{
		"clinectl mcp add a -e 'CARD=********' --approve read --cwd /srv --timeout 90 --project --force -- notes -v": {
			SaveOptions: servers.SaveOptions{Force: true, Scope: servers.Project}, Hidden: []string{"4711"},
			Server: config.Server{
				Name: "a", Type: config.Stdio, Command: "notes", Args: []string{"-v"}, Env: map[string]string{"CARD": "4711"},
				Cwd: "/srv", Timeout: 90, AutoApprove: []string{"read"},
			},
		},
		"clinectl mcp add b https://example.com/mcp --transport sse --header 'X-Team: blue' --no-verify": {
			SaveOptions: servers.SaveOptions{NoVerify: true},
			Server: config.Server{Name: "b", Type: config.SSE, URL: "https://example.com/mcp",
				Headers: map[string]string{"X-Team": "blue"}},
		},
	} {
		if got := given.Command(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

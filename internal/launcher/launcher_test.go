package launcher

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"pgregory.net/rapid"

	"clinectl/internal/testutil/seeded"
)

func read(t *testing.T, text string) (Line, []string) {
	t.Helper()
	words, err := shellquote.Split(text)
	if err != nil {
		t.Fatal(err)
	}
	return Read(words[0], words[1:]), words[1:]
}

// summary writes a line as "registry name version | options | others | command and arguments".
func summary(l Line) string {
	var options, others, args []string
	for _, option := range l.Options {
		options = append(options, strings.TrimSuffix(option.Name+"="+option.Value.Text, "="))
	}
	for _, other := range l.Others {
		others = append(others, other.Text)
	}
	for _, arg := range append([]Word{l.Command}, l.Args...) {
		args = append(args, arg.Text)
	}
	text := fmt.Sprintf("%s %s %s | %s | %s | %s", l.Registry, l.Package.Name, l.Package.Version, options, others, args)
	return strings.Join(strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(text)), " ")
}

func TestRead(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for text, want := range map[string]string{
		"npx -y @acme/notes@1.2.3 --port 1":              "npm @acme/notes 1.2.3 | --yes | | --port 1",
		`'C:\nodejs\NPX.CMD' --registry http://r -- pkg`: "npm pkg | --registry=http://r | |",
		"npx -p a@^1 --package=b bin x":                  "npm a ^1 | --package=a@^1 --package=b | b | bin x",
		"npx -y --project-ref abc pkg":                   "npm abc | --yes --project-ref | | pkg",
		"npx a@npm:b":                                    "npm | | |",
		"npx github:a/b":                                 "npm | | |",
		"npx":                                            "npm | | |",
		"npm exec pkg --registry=http://r -- --own":      "npm pkg | --registry=http://r | | --own",
		"npm run start":                                  "| | | run start",
		"bunx --bun pkg@next":                            "npm pkg next | --bun | |",
		"pnpm --silent --package=a dlx bin":              "npm a | --silent --package=a | | bin",
		"yarn dlx -q pkg":                                "npm pkg | --quiet | |",
		"uvx -qp3.12 srv@1.0 --repository .":             "pypi srv 1.0 | --quiet --python=3.12 | | --repository .",
		"uvx --from 'srv[cli]>=2' --with b run":          "pypi srv >=2 | --from=srvcli>=2 --with=b | b | run",
		"uv --quiet tool run srv==1.0":                   "pypi srv 1.0 | --quiet | |",
		"uv run server.py":                               "| | | run server.py",
		"pipx run --spec srv==2 bin":                     "pypi srv 2 | --spec=srv==2 | | bin",
		"docker run -ite A --rm localhost:5000/a/b:v1 x": "oci localhost:5000/a/b v1 | --interactive --tty --env=A --rm | | x",
		"podman container run --odd 1 a@" + digest:       "oci a " + digest + " | --odd=1 | |",
		"docker -H ssh://h run -i=false a":               "oci a | --host=ssh://h --interactive=false | |",
		"docker exec -i c srv":                           "| --interactive | | c srv",
		"cmd /d /C npx -y pkg@1 x":                       "npm pkg 1 | --yes | | x",
		"cmd.exe /c 'npx  -y pkg x'":                     "npm pkg | --yes | | x",
		"cmd /c npx pkg '&&' other":                      "| | | /c npx pkg && other",
		"dnx Acme.Srv@1.0.0 --yes -- x":                  "nuget Acme.Srv 1.0.0 | --yes | | x",
	} {
		if line, _ := read(t, text); summary(line) != want {
			t.Errorf("%s\n got %s\nwant %s", text, summary(line), want)
		}
	}
}

func TestIsPinned(t *testing.T) {
	commit := strings.Repeat("0", 40)
	for want, lines := range map[bool][]string{
		true: {
			"npx a@1.2.3", "npx @s/a@1.2.3-rc.1", "npx github:a/b#" + commit, "uvx a@1.0", "uvx a==2025.1.post1",
			"uvx --from git+https://h/r@" + commit + " a", "docker run a:v1.2.3", "docker run a:latest@sha256:" + strings.Repeat("f", 64),
		},
		false: {
			"npx a", "npx a@latest", "npx a@1", "npx a@1.2", "npx a@1.2.x", "npx a@^1.2.3", "npx 'a@1.2.3 - 2'", "npx 'a@1.2.3||2.0.0'",
			"npx github:a/b#main", "uvx a@latest", "uvx 'a==1.*'", "uvx 'a>=1'", "uvx a~=1.2", "docker run a",
			"docker run h:5000/a", "docker run a:1.2",
		},
	} {
		for _, text := range lines {
			if line, _ := read(t, text); line.Package.IsPinned() != want {
				t.Errorf("%s: pinned is %v", text, !want)
			}
		}
	}
}

func TestAnotherVersion(t *testing.T) {
	for text, want := range map[string]string{
		"npx -y @s/a@latest a":        "-y @s/a@2.0.0 a",
		"npx --package=a a":           "--package=a@2.0.0 a",
		"cmd /c 'npx -y a a'":         "/c npx -y a@2.0.0 a",
		"uvx a":                       "a@2.0.0",
		"uvx a==1":                    "a==2.0.0",
		"uvx --from 'a[cli]>=1,<3' b": "--from a[cli]==2.0.0 b",
		"pipx run a":                  "run a==2.0.0",
		"docker run h:1/a:latest":     "run h:1/a:2.0.0",
	} {
		line, args := read(t, text)
		if got := strings.Join(Replace(args, line.Package.Word, line.Package.At("2.0.0")), " "); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestScript(t *testing.T) {
	for text, want := range map[string]string{
		"node a/b.js c.js": "a/b.js", "python3.12 -u a.py": "a.py", "npx -y tsx a.ts": "a.ts", "uv --directory d run a.py": "d/a.py",
		"cmd /c node a.js": "a.js", "node -e x.js a.js": "", "python -m a.py": "", "npx pkg a.js": "", "deno run https://h/a.ts": "",
	} {
		line, _ := read(t, text)
		if got, found := line.Script(); found != (want != "") || found && got != want {
			t.Errorf("%s: got %q, %v", text, got, found)
		}
	}
}

func TestBridge(t *testing.T) {
	line, _ := read(t, "npx -y mcp-remote@latest --header 'A: b' https://h/mcp 3334")
	if bridge, ok := line.Bridge(); !ok || bridge.URL != "https://h/mcp" || !slices.Equal(bridge.Headers, []Word{{"A: b", 3, 0}}) {
		t.Errorf("got %+v", bridge)
	}
}

// checkPlaces holds Read to its contract: each word is where it says, and a new version changes nothing else.
func checkPlaces(fail func(string, ...any), command string, args []string) {
	line := Read(command, args)
	words := append([]Word{line.Command}, line.Args...)
	for _, option := range line.Options {
		words = append(words, option.Word, option.Value)
	}
	for _, p := range line.Packages() {
		words = append(words, p.Word)
	}
	for _, word := range words {
		if word.Text != "" && !strings.HasPrefix(args[word.Arg][word.Offset:], word.Text) {
			fail("%+v is not in %q", word, args)
		}
	}
	if p := line.Package; p.Name != "" {
		again := Read(command, Replace(args, p.Word, p.At("9.8.7")))
		if again.Package.Name != p.Name || !again.Package.IsPinned() || len(again.Args) != len(line.Args) {
			fail("%s %q at another version is %+v", command, args, again)
		}
	}
}

func TestWordsKnowTheirPlace(t *testing.T) {
	commands := rapid.SampledFrom(strings.Fields("npx npm uvx pipx docker cmd pnpm dnx"))
	words := rapid.SampledFrom(append(strings.Fields("run exec dlx /c npx -- - -y -p -it -e=A --from --package=b a a@1 @s/a a==1 h:1/a:2"),
		"", "npx a b"))
	seeded.Check(t, func(t *rapid.T) {
		checkPlaces(t.Fatalf, commands.Draw(t, "command"), rapid.SliceOfN(words, 0, 7).Draw(t, "args"))
	})
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"npx\n-y\na@1", "cmd\n/c\nuvx --from a[b]==1 c", "docker\nrun\n-ite\nA\nh:1/a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		words := strings.Split(text, "\n")
		checkPlaces(t.Fatalf, words[0], words[1:])
	})
}

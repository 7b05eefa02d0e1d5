//go:build unix

package realcline

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"clinectl/internal/testutil"
)

// example is a "$ command" of a console block, and the output shown below it.
type example struct{ command, output string }

func consoleExamples(markdown string) []example {
	var examples []example
	consoleBlock := regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	for _, block := range consoleBlock.FindAllStringSubmatch(markdown, -1) {
		for line := range strings.Lines(block[1]) {
			command, isCommand := strings.CutPrefix(line, "$ ")
			if isCommand || examples == nil {
				examples = append(examples, example{command: command})
			} else if last := &examples[len(examples)-1]; strings.HasSuffix(last.command, "\\\n") {
				last.command += line
			} else {
				last.output += line
			}
		}
	}
	return examples
}

// matches compares output with the example's. There, a line of … stands for any lines, and … within
// a line for any text.
func (e example) matches(output string) bool {
	pattern := regexp.QuoteMeta(strings.TrimRight(e.output, "\n") + "\n")
	pattern = regexp.MustCompile(`(?m)^ *…\n`).ReplaceAllLiteralString(pattern, `(?:.*\n)*`)
	pattern = strings.ReplaceAll(pattern, "…", ".*")
	return regexp.MustCompile(`\A` + pattern + `\z`).MatchString(strings.TrimRight(output, "\n") + "\n")
}

// TestReadme types the README's examples into one shell, in the new git repository ~/project.
func TestReadme(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile(testutil.InCheckout("README.md"))
	if err != nil {
		t.Fatal(err)
	}
	examples := consoleExamples(string(readme))
	if len(examples) == 0 {
		t.Fatal("the README has no console block")
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	outputs := t.TempDir()
	testutil.Require(t, "git")
	testutil.LinkModules(t, home)

	// Cline's first run may warn about the version of Node.js.
	script := []string{"git init -q project && cd project && cline --version || exit"}
	for i, e := range examples {
		script = append(script, fmt.Sprintf(`{ %s} >"$1/%d" 2>&1`, e.command, i))
	}
	path := strings.Join([]string{
		filepath.Dir(testutil.Clinectl(t)),
		filepath.Dir(testutil.Bin(t, "cline")),
		os.Getenv("PATH"),
	}, ":")
	var log strings.Builder
	script = append(script, "exit 0")
	shell := exec.CommandContext(t.Context(), "sh", "-c", strings.Join(script, "\n"), "sh", outputs)
	shell.Dir = home
	shell.Stdout = &log
	shell.Stderr = &log
	shell.Env = append(testutil.HomeEnv(home),
		"PATH="+path, "npm_config_offline=true", "npm_config_update_notifier=false")
	if err := testutil.RunOffline(shell); err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}

	for i, e := range examples {
		output, err := os.ReadFile(filepath.Join(outputs, strconv.Itoa(i)))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.ReplaceAll(string(output), home, "~"); !e.matches(got) {
			t.Errorf("$ %sprints:\n%s\nThe README shows:\n%s", e.command, got, e.output)
		}
	}
}

func TestExampleMatches(t *testing.T) {
	for _, c := range []struct {
		shown, printed string
		want           bool
	}{
		{"", "", true},
		{"", "a\n", false},
		{"a\n\n", "a\n", true},
		{"a.c\n", "abc\n", false},
		{"a\n…\nd\n", "a\nb\nc\nd\n", true},
		{"a\n…\nd\n", "a\nd\n", true},
		{"a\n…\nd\n", "a\nb\n", false},
		{"in … ms\n", "in 12 ms\n", true},
		{"in … ms\n", "in 1\n2 ms\n", false},
	} {
		if got := (example{output: c.shown}).matches(c.printed); got != c.want {
			t.Errorf("%q matches %q: %v, want %v", c.shown, c.printed, got, c.want)
		}
	}
}

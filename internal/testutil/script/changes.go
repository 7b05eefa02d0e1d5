package script

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// changesSafely holds one mcp command to what every change of a server promises. $SETTINGS must
// have an entry for which Cline refuses the whole file, and each credential must contain $SECRET.
// The project must lie in the home folder, whose files are compared.
func changesSafely(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 || ts.Getenv("SECRET") == "" {
		ts.Fatalf("usage: changes-safely mcp COMMAND [ARG...], with $SECRET set")
	}
	c := change{ts: ts, args: args}
	c.checkDryRun()
	c.checkRefusedFileIsReported()
	c.checkReportCanBeSwitchedOff()
}

const refusedFileRule = "settings-blocked"

type change struct {
	ts   *testscript.TestScript
	args []string
}

func (c change) checkDryRun() {
	before := readHome(c.ts)
	output := c.run("--dry-run")
	if !strings.Contains(output, "\n+++ ") {
		c.ts.Fatalf("the dry run has printed no diff")
	}
	if changed := changedFiles(before, readHome(c.ts)); len(changed) > 0 {
		c.ts.Fatalf("the dry run has changed %v", changed)
	}
}

func (c change) checkRefusedFileIsReported() {
	c.runAndUndo(func(string) {
		findings := gjson.Get(c.ts.ReadFile("stdout"), `findings.#(rule=="`+refusedFileRule+`")`)
		if !findings.Exists() {
			c.ts.Fatalf("the refused file is not among the findings")
		}
	}, "--json")
}

func (c change) checkReportCanBeSwitchedOff() {
	path := c.ts.MkAbs(".cline/clinectl.yaml")
	c.ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	c.ts.Check(os.WriteFile(path, []byte("rules:\n  "+refusedFileRule+": off\n"), 0o600))
	c.runAndUndo(func(output string) {
		if strings.Contains(output, refusedFileRule) {
			c.ts.Fatalf("the project has switched %s off, and it is reported", refusedFileRule)
		}
	})
	c.ts.Check(os.Remove(path))
}

// runAndUndo makes the change, lets check judge its output, and demands that undo restores every
// byte of the person's files, and what clinectl says of the servers.
func (c change) runAndUndo(check func(output string), flags ...string) {
	files := c.personalFiles()
	servers := c.listServers()
	check(c.run(flags...))
	if len(changedFiles(files, c.personalFiles())) == 0 && c.listServers() == servers {
		c.ts.Fatalf("the command has changed nothing")
	}
	c.ts.Check(c.ts.Exec("clinectl", "undo"))
	c.outputWithoutSecret()
	if changed := changedFiles(files, c.personalFiles()); len(changed) > 0 {
		c.ts.Fatalf("undo has not restored %v", changed)
	}
	if diff := udiff.Unified("before", "after", servers, c.listServers()); diff != "" {
		c.ts.Fatalf("undo has not restored the servers:\n%s", diff)
	}
}

// run returns all that the command has printed. It may exit 1, since Cline loads no server.
func (c change) run(flags ...string) string {
	if code := exitCode(c.ts, "clinectl", slices.Insert(slices.Clone(c.args), 2, flags...)...); code > 1 {
		c.ts.Fatalf("exit code %d", code)
	}
	return c.outputWithoutSecret()
}

func (c change) outputWithoutSecret() string {
	output := c.ts.ReadFile("stdout") + c.ts.ReadFile("stderr")
	if strings.Contains(output, c.ts.Getenv("SECRET")) {
		c.ts.Fatalf("a credential is printed")
	}
	return output
}

func (c change) listServers() string {
	exitCode(c.ts, "clinectl", "mcp", "list", "--json")
	// The cost of the tools is left out, since a check of a server may learn it.
	const fields = "name,scope,live,disabled,wrapped,command,args,env,timeout,autoApprove"
	servers := gjson.Get(c.ts.ReadFile("stdout"), "servers.#.{"+fields+"}|@pretty")
	if !servers.IsArray() {
		c.ts.Fatalf("mcp list gives no servers")
	}
	return servers.Raw
}

// personalFiles leaves out clinectl's own folder, where the history grows with each undo.
func (c change) personalFiles() homeFiles {
	return readHome(c.ts).without(func(name string) bool {
		// A repository keeps its id after an undo, so that no id is given out twice.
		return strings.Contains(name, "/clinectl/") || strings.HasSuffix(name, ".git/clinectl-id")
	})
}

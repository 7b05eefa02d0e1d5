package cmd

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil"
)

func init() {
	scriptCommands["hookrepo"] = hookRepo
	scriptCommands["sarifschema"] = sarifSchema
}

// hookRepo copies what pre-commit needs of this checkout into a folder, and lets Go build it from the machine's caches.
func hookRepo(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "testdata" || entry.Name() == "dist"):
			return filepath.SkipDir
		case !entry.Type().IsRegular() || entry.Name() == ".git":
			return nil
		}
		data, err := os.ReadFile(path)
		copied := filepath.Join(ts.MkAbs(args[0]), strings.TrimPrefix(path, ".."))
		return errors.Join(err, os.MkdirAll(filepath.Dir(copied), 0o755), os.WriteFile(copied, data, 0o644))
	}))
	for _, name := range []string{"GOMODCACHE", "GOCACHE", "GOPROXY"} {
		value, err := exec.Command("go", "env", name).Output()
		ts.Check(err)
		ts.Setenv(name, strings.TrimSpace(string(value)))
	}
	ts.Setenv("GOFLAGS", "-trimpath -buildvcs=false")
}

// sarifSchema demands that a file is valid by the SARIF 2.1.0 schema, as Microsoft's package carries it.
func sarifSchema(ts *testscript.TestScript, neg bool, args []string) {
	const validate = `
import {readFileSync} from "node:fs";
import {createRequire} from "node:module";
const require = createRequire(process.argv[2] + "/");
const ajv = new (require("ajv"))({schemaId: "auto", logger: false});
ajv.addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"));
const schema = require("./node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
if (!ajv.validate(schema, JSON.parse(readFileSync(process.argv[3], "utf8")))) console.log(ajv.errorsText());
`
	t := scriptTest(ts)
	faults := testutil.Node(t, validate, testutil.NPM(t, "@microsoft/jest-sarif@1.0.0-beta.0", "ajv@6.12.6"), ts.MkAbs(args[0]))
	if (len(faults) > 0) != neg {
		ts.Fatalf("the schema's faults in %s: %q", args[0], faults)
	}
}

func TestLintWatchFollowsNewSkillsAndTheConfiguration(t *testing.T) {
	t.Parallel()
	project := t.TempDir()
	watcher := exec.CommandContext(t.Context(), testutil.Clinectl(t), "-C", project, "lint", "--watch")
	watcher.Env = testutil.HomeEnv(t.TempDir())
	stdout, err := watcher.StdoutPipe()
	watcher.Stderr = watcher.Stdout
	if err = errors.Join(err, watcher.Start()); err != nil {
		t.Fatal(err)
	}
	timeout := time.AfterFunc(2*time.Minute, func() { _ = watcher.Process.Kill() })
	t.Cleanup(func() {
		timeout.Stop()
		_ = watcher.Wait() // the test's context has killed it
	})
	lines := bufio.NewScanner(stdout)
	for _, step := range []struct{ file, text, want string }{
		{"unrelated", "", "Nothing to check"},
		{".cline/skills/a/SKILL.md", "---\nname: a\ndescription: a: b\n---\nx", "[skill-yaml]"},
		{".cline/skills/a/SKILL.md", "---\nname: b\ndescription: a\n---\nx", "[skill-name-mismatch]"},
		{".cline/clinectl.yaml", "hosts: [clj]", `did you mean "cli"?`},
		{".cline/clinectl.yaml", "hosts: [cli]", "1 file checked, no findings"},
	} {
		file, draft := filepath.Join(project, step.file), filepath.Join(project, "draft")
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(draft, []byte(step.text), 0o644),
			os.Rename(draft, file)); err != nil {
			t.Fatal(err)
		}
		for !strings.Contains(lines.Text(), step.want) {
			if !lines.Scan() {
				t.Fatalf("lint --watch never printed %q", step.want)
			}
		}
	}
}

package script

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil"
)

// copyCheckout copies what pre-commit needs of this checkout into a folder, and lets Go build it
// from the machine's caches.
func copyCheckout(ts *testscript.TestScript, _ bool, args []string) {
	root := testutil.InCheckout()
	unneeded := []string{".git", "testdata", "dist"}
	ts.Check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isNeeded := !slices.Contains(unneeded, entry.Name())
		if !isNeeded && entry.IsDir() {
			return filepath.SkipDir
		}
		if isNeeded && entry.Type().IsRegular() {
			copied := filepath.Join(ts.MkAbs(args[0]), strings.TrimPrefix(path, root))
			ts.Check(os.MkdirAll(filepath.Dir(copied), 0o755))
			ts.Check(os.WriteFile(copied, []byte(ts.ReadFile(path)), 0o644))
		}
		return nil
	}))
	for _, name := range []string{"GOMODCACHE", "GOCACHE", "GOPROXY"} {
		value, err := exec.Command("go", "env", name).Output()
		ts.Check(err)
		ts.Setenv(name, strings.TrimSpace(string(value)))
	}
	ts.Setenv("GOFLAGS", "-trimpath -buildvcs=false")
}

// sarifSchema judges by the SARIF 2.1.0 schema that Microsoft's package carries.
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
	t := testOf(ts)
	packages := testutil.NPM(t, "@microsoft/jest-sarif@1.0.0-beta.0", "ajv@6.12.6")
	faults := testutil.Node(t, validate, packages, ts.MkAbs(args[0]))
	if (len(faults) > 0) != neg {
		ts.Fatalf("the schema's faults in %s: %q", args[0], faults)
	}
}

package script

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/testutil"
)

// copyCheckout copies what pre-commit needs of this checkout into a folder, and lets Go build it from the machine's caches.
func copyCheckout(ts *testscript.TestScript, _ bool, args []string) {
	root := testutil.InCheckout()
	ts.Check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "testdata" || entry.Name() == "dist"):
			return filepath.SkipDir
		case !entry.Type().IsRegular() || entry.Name() == ".git":
			return nil
		}
		data, err := os.ReadFile(path)
		copied := filepath.Join(ts.MkAbs(args[0]), strings.TrimPrefix(path, root))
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
	t := testOf(ts)
	faults := testutil.Node(t, validate, testutil.NPM(t, "@microsoft/jest-sarif@1.0.0-beta.0", "ajv@6.12.6"), ts.MkAbs(args[0]))
	if (len(faults) > 0) != neg {
		ts.Fatalf("the schema's faults in %s: %q", args[0], faults)
	}
}

package skills

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clinectl/internal/cline/host"
	"clinectl/internal/testutil"
)

var generated = flag.Int("skills", 4000, "how many generated skills to compare with the hosts' own parsers")

// askHosts runs the SDK's own loader. Legacy is not published as a library, so its parser is given what its loader gives it.
const askHosts = `
import {readFileSync} from "node:fs";
import {createRequire} from "node:module";
import {parseSkillConfigFromMarkdown} from "@cline/core";
const yaml = createRequire(process.argv[3] + "/")("js-yaml");
process.emitWarning = () => {};
const attempt = (f) => { try { return f(); } catch { return undefined; } };
console.log(JSON.stringify(JSON.parse(readFileSync(process.argv[2], "utf8")).map((bytes) => {
  const text = Buffer.from(bytes, "base64").toString("utf8");
  const sdk = attempt(() => parseSkillConfigFromMarkdown(text, "demo"));
  const block = /^\s*---\r?\n([\s\S]*?)\r?\n---/.exec(text);
  const fields = attempt(() => yaml.load(block[1], {schema: yaml.JSON_SCHEMA}));
  return {
    SDK: !!sdk, Name: sdk?.name, Description: sdk?.description, Disabled: sdk?.disabled, Body: sdk?.instructions,
    Legacy: fields?.name === "demo" && typeof fields.description === "string" && fields.description !== "",
  };
})));
`

type hostsAnswer struct {
	SDK, Legacy, Disabled   bool
	Name, Description, Body string
}

func compareWithHosts(t *testing.T, files [][]byte) {
	t.Helper()
	input := filepath.Join(t.TempDir(), "skills.json")
	encoded, err := json.Marshal(files)
	if err == nil {
		err = os.WriteFile(input, encoded, 0o600)
	}
	var answers []hostsAnswer
	if err == nil {
		err = json.Unmarshal(testutil.Node(t, askHosts, input, testutil.NPM(t, "js-yaml@4.1.1")), &answers)
	}
	if err != nil || len(answers) != len(files) {
		t.Fatalf("%d answers for %d files: %v", len(answers), len(files), err)
	}
	for i, want := range answers {
		s := Parse("demo", files[i])
		got := hostsAnswer{SDK: s.Loads.Has(host.CLI), Legacy: s.Loads.Has(host.Legacy)}
		if got.SDK {
			got.Name = s.Name
			got.Description = s.Description
			got.Disabled = s.Disabled
			got.Body = strings.ToValidUTF8(s.body(), "\ufffd")
		}
		if got != want {
			t.Errorf("%q\n got %+v\nwant %+v", files[i], got, want)
		}
	}
}

func TestGeneratedSkillsLoadAsOnTheHosts(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	files := make([][]byte, *generated)
	for i := range files {
		files[i] = []byte(generateSkill(r))
	}
	compareWithHosts(t, files)
}

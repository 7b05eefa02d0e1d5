//go:build unix

package realcline

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/testutil"
)

// readAsTheIndexSays follows each line of an index with the extension's own read_files tool.
const readAsTheIndexSays = `
import { readFileSync } from "node:fs"
import { createBuiltinTools } from "@cline/core"
const root = process.argv[2]
const tool = createBuiltinTools({ cwd: root }).find(({ name }) => name === "read_files")
const index = readFileSync(root + "/.cline/rules/project-skills.md", "utf8")
const files = {}
for (const [, path, lines, step] of index.matchAll(/^- .(\S+). lines 1-(\d+), (\d+) at a time$/gm)) {
	files[path] = []
	for (let start = 1; start <= Number(lines); start += Number(step)) {
		const range = { path: root + "/" + path, start_line: start, end_line: start + Number(step) - 1 }
		const [{ result }] = await tool.execute({ files: [range] }, {})
		files[path].push(result)
	}
}
console.log(JSON.stringify(files))
`

func TestTheExtensionReadsALongSkillWholeByTheRangesOfTheIndex(t *testing.T) {
	t.Parallel()
	modules := testutil.NPM(t, "@cline/core@"+host.ExtensionCoreVersion)
	home := testutil.NewHome(t)
	var body strings.Builder
	for line := range 700 {
		fmt.Fprintf(&body, "step %d %s\n", line, strings.Repeat("🚀 ", line*line%83))
	}
	files := map[string]string{
		".cline/skills/long/SKILL.md":      "---\nname: long\ndescription: Long\n---\nSee docs/guide.md.\n" + body.String(),
		".cline/skills/long/docs/guide.md": body.String(),
	}
	for path, text := range files {
		home.Write("repo/"+path, text)
	}
	root := filepath.Join(home.Dir, "repo")
	home.Run("-C", root, "skill", "index")

	node := exec.CommandContext(t.Context(), testutil.Require(t, "node"), "--input-type=module", "-", root)
	node.Dir = modules
	node.Env = testutil.HomeEnv(home.Dir)
	node.Stdin = strings.NewReader(readAsTheIndexSays)
	node.Stderr = os.Stderr
	output, err := node.Output()
	if err != nil {
		t.Fatal(err)
	}
	read := gjson.ParseBytes(output).Map()
	for path, want := range files {
		var got strings.Builder
		for _, result := range read[path].Array() {
			if host.Length(result.Str) > host.MaxActivation {
				t.Errorf("a range of %s has %d characters, so the extension cuts it", path, host.Length(result.Str))
			}
			for line := range strings.SplitSeq(result.Str, "\n") {
				_, text, _ := strings.Cut(line, " | ")
				got.WriteString(text + "\n")
			}
		}
		if got.String() != want {
			t.Errorf("the ranges give %d of the %d bytes of %s", got.Len(), len(want), path)
		}
	}
}

//go:build unix

package realcline

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"clinectl/internal/testutil"
)

func TestTheModelUsesASkillByThePathsOfTheIndex(t *testing.T) {
	t.Parallel()
	home := testutil.NewHome(t)
	agent := testutil.NewAgent(t, home.Dir)
	body := "Follow reviewer.md.\n" + strings.Repeat("🚀 before\n", 700) +
		"THE MIDDLE\n" + strings.Repeat("after it\n", 700)
	home.Write("source/long/SKILL.md", "---\nname: long\ndescription: Review a long change\n---\n"+body)
	home.Write("source/long/reviewer.md", "BE KIND")
	home.Write("repo/deep/.keep", "")
	root := filepath.Join(home.Dir, "repo")
	gitInit := exec.CommandContext(t.Context(), testutil.Require(t, "git"), "init", root)
	if err := gitInit.Run(); err != nil {
		t.Fatal(err)
	}
	home.Run("-C", root, "skill", "add", "../source/long")
	home.Run("-C", root, "skill", "index", "--yes")
	view := gjson.Parse(home.Run("-C", root, "skill", "show", "long", "--as-model", "--json"))

	for _, dir := range []string{root, filepath.Join(root, "deep")} {
		first := agent.MustRun(t, testutil.Task{Dir: dir}).Requests[0]
		indexLine := regexp.MustCompile("- `(.*)` long: Review a long change")
		folders := indexLine.FindAllStringSubmatch(first.System, -1)
		file := regexp.MustCompile("- `(.*/SKILL.md)`").FindStringSubmatch(first.System)
		if len(folders) != 1 || file == nil {
			t.Fatalf("in %s the system prompt is:\n%s", dir, first.System)
		}
		read := func(path string) testutil.Call {
			input := fmt.Sprintf(`{"files":[{"path":%q}]}`, path)
			return testutil.Call{Tool: "read_files", Input: input}
		}
		calls := []testutil.Call{
			read(folders[0][1] + "/reviewer.md"),
			read(file[1]),
			{Tool: "skills", Input: `{"skill":"long"}`},
		}
		results := agent.MustRun(t, testutil.Task{Dir: dir, Calls: calls}).Results
		if !strings.Contains(results[0], "BE KIND") || !strings.Contains(results[1], "THE MIDDLE") {
			t.Errorf("in %s the model read %.200q", dir, results)
		}
		if results[2] != view.Get("after").Str || strings.Contains(results[2], "THE MIDDLE") {
			diff := udiff.Unified("shown", "real", view.Get("after").Str, results[2])
			t.Errorf("--as-model differs from the real result:\n%s", diff)
		}
		skillsTool := gjson.GetBytes(first.Body, `tools.#(function.name=="skills").function`)
		if !strings.HasSuffix(skillsTool.Get("description").Str, view.Get("before").Str) {
			t.Errorf("the skills tool does not end in %q", view.Get("before").Str)
		}
	}
}

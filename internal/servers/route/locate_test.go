package route

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/testutil"
	"clinectl/platform"
)

func TestACallGoesToTheProjectOfItsTask(t *testing.T) {
	t.Parallel()
	const (
		own, other = 1, 2
		asks       = `{"content":[{"type":"text"},{"type":"tool_use","name":"files__read","input":{"b": 2, "a": 1}}]}`
		asksElse   = `{"content":[{"type":"tool_use","name":"files__read","input":{"a":3}}]}`
		answered   = asks + `,{"content":[{"type":"tool_result"}]}`
	)
	type task struct {
		process                   int
		source, project, messages string
		age                       time.Duration
	}
	resumed := task{other, "vscode", "b", asks, 0}
	for name, c := range map[string]struct {
		tasks            []task
		toldFolder       string // what the system prompt of each task names
		project, refusal string
	}{
		"resumed after a reload":         {tasks: []task{resumed}, project: "b"},
		"resumed in a fresh window on a": {tasks: []task{resumed}, toldFolder: "a", project: "a"},
		"beside another call":            {tasks: []task{resumed, {other, "vscode", "a", asksElse, 0}}, project: "b"},
		"beside an answered call":        {tasks: []task{resumed, {other, "vscode", "a", answered, 0}}, project: "b"},
		"beside an old crash":            {tasks: []task{resumed, {other, "vscode", "a", asks, time.Hour}}, project: "b"},
		"beside the same call":           {tasks: []task{resumed, {other, "vscode", "a", asks, 0}}, refusal: "several projects"},
		"resumed in another project":     {tasks: []task{resumed, {own, "vscode", "a", answered, 0}}, refusal: "this window does not"},
		"begun here":                     {tasks: []task{resumed, {own, "vscode", "a", asks, time.Hour}}, project: "a"},
		"begun here, with no messages":   {tasks: []task{{own, "vscode", "a", "", 0}}, project: "a"},
		"only the CLI asks":              {tasks: []task{{other, "cli", "a", asks, 0}}, refusal: "has not recorded"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			w := newLocator(platform.Env{Vars: testutil.HomeEnv(home)}, filepath.Join(home, "tasks"))
			w.began = time.Now().Add(-time.Minute)
			w.tasks.Process = own
			for i, task := range c.tasks {
				path := filepath.Join(w.tasks.Dir, fmt.Sprint(i), fmt.Sprint(i))
				at := time.Now().Add(-task.age)
				record := fmt.Appendf(nil, `{"pid":%d,"source":%q,"workspace_root":%q}`, task.process, task.source,
					filepath.Join(home, task.project))
				told := ""
				if c.toldFolder != "" {
					prompt := "3. IDE: x\n4. Working Directory: " + filepath.Join(home, c.toldFolder) + "\n</env>"
					told = fmt.Sprintf(`,"system_prompt":%q`, prompt)
				}
				if err := errors.Join(
					os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path+".json", record, 0o600),
					os.WriteFile(path+".messages.json", []byte(`{"messages":[`+task.messages+"]"+told+"}"),
						0o600), os.Chtimes(path+".messages.json", at, at),
				); err != nil {
					t.Fatal(err)
				}
			}
			at, err := w.call("files__read", gjson.Parse(`{"a":1,"b":2}`))
			root := strings.Join(at.roots, "")
			if c.refusal == "" && filepath.Base(root) != c.project || c.refusal != "" && !strings.Contains(fmt.Sprint(err), c.refusal) {
				t.Errorf("got %q, %v; want %s%s", root, err, c.project, c.refusal)
			}
		})
	}
}

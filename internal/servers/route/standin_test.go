package route

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/tasks"
	"clinectl/internal/mcp/wrap"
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
		project, refusal string
	}{
		"resumed after a reload":       {tasks: []task{resumed}, project: "b"},
		"beside another call":          {tasks: []task{resumed, {other, "vscode", "a", asksElse, 0}}, project: "b"},
		"beside an answered call":      {tasks: []task{resumed, {other, "vscode", "a", answered, 0}}, project: "b"},
		"beside an old crash":          {tasks: []task{resumed, {other, "vscode", "a", asks, time.Hour}}, project: "b"},
		"beside the same call":         {tasks: []task{resumed, {other, "vscode", "a", asks, 0}}, refusal: "several projects"},
		"resumed in another project":   {tasks: []task{resumed, {own, "vscode", "a", answered, 0}}, refusal: "goes to neither"},
		"begun here":                   {tasks: []task{resumed, {own, "vscode", "a", asks, time.Hour}}, project: "a"},
		"begun here, with no messages": {tasks: []task{{own, "vscode", "a", "", 0}}, project: "a"},
		"only the CLI asks":            {tasks: []task{{other, "cli", "a", asks, 0}}, refusal: "has not recorded"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			w := &window{
				StandIn: wrap.StandIn{Name: "files"}, env: platform.Env{Vars: testutil.HomeEnv(home)}, client: &peer{out: io.Discard},
				began: time.Now().Add(-time.Minute), tasks: tasks.Watcher{Dir: filepath.Join(home, "tasks"), Process: own},
			}
			for i, task := range c.tasks {
				path, at := filepath.Join(w.tasks.Dir, fmt.Sprint(i), fmt.Sprint(i)), time.Now().Add(-task.age)
				record := fmt.Appendf(nil, `{"pid":%d,"source":%q,"workspace_root":%q}`, task.process, task.source,
					filepath.Join(home, task.project))
				if err := errors.Join(
					os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path+".json", record, 0o600),
					os.WriteFile(path+".messages.json", []byte(`{"messages":[`+task.messages+"]}"),
						0o600), os.Chtimes(path+".messages.json", at, at),
				); err != nil {
					t.Fatal(err)
				}
			}
			_, root, err := w.locateCall(gjson.Parse(`{"name":"read","arguments":{"a":1,"b":2}}`))
			if c.refusal == "" && filepath.Base(root) != c.project || c.refusal != "" && !strings.Contains(fmt.Sprint(err), c.refusal) {
				t.Errorf("got %q, %v; want %s%s", root, err, c.project, c.refusal)
			}
		})
	}
}

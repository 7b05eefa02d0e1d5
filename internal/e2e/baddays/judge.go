//go:build unix

package baddays

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"clinectl/internal/testutil"
)

// turns is the model's side of a running task.
type turns struct {
	t       *testing.T
	machine *machine
	model   *testutil.Model
}

// outcome is what came of one call.
type outcome struct {
	received string // by the server, a line for each call
	result   string // what the model got, with the server's name replaced by NAME
	cached   string // where Cline has kept the whole result, if it has cut it
}

func (o outcome) String() string {
	return fmt.Sprintf("the server received %q, and the model got %.700s", o.received, o.result)
}

// step is a call that the model makes of the server in each way.
type step struct {
	tool  string
	input string // empty for {}

	// plainGets is a part of the plain server's result, which shows that the day is as it claims.
	plainGets string
	// allowed are the only ways in which an outcome may differ from the plain server's.
	allowed []difference
}

// compare makes a call of the plain server and then in every other way, and judges each outcome.
func (ts turns) compare(s step) {
	ts.t.Helper()
	want := ts.call(plain, s.tool, s.input)
	for _, w := range ways {
		s.judge(ts.t, w, want, ts.call(w, s.tool, s.input))
	}
}

func (s step) judge(t *testing.T, w way, want, got outcome) {
	t.Helper()
	if !strings.Contains(want.result, s.plainGets) {
		t.Fatalf("%s: the plain server should give %q, but %v", s.tool, s.plainGets, want)
	}
	if got.received == want.received && got.result == want.result {
		return
	}
	for _, d := range s.allowed {
		if d.explains(w, want, got) {
			t.Logf("%s, %s: %s", s.tool, w.name, d.name)
			return
		}
	}
	t.Errorf("%s %s\n%9s: %v\n%9s: %v", s.tool, s.input, w.name, got, plain.name, want)
}

// call calls a tool as a model would: by its own name, or through an index if there is one.
func (ts turns) call(w way, tool, input string) outcome {
	offered := ts.model.Request().ToolNames()
	if slices.Contains(offered, w.name+"__call_tool") && !slices.Contains(offered, w.name+"__"+tool) {
		indexed := fmt.Sprintf(`{"name":%q,"arguments":%q}`, tool, cmp.Or(input, "{}"))
		return ts.callAs(w, "call_tool", indexed)
	}
	return ts.callAs(w, tool, input)
}

// callAs calls the tool that Cline offers under this name.
func (ts turns) callAs(w way, tool, input string) outcome {
	before := ts.received(w)
	result := ts.model.Call(w.name+"__"+tool, input)
	cached := cacheAddress.FindString(result)
	result = cacheAddress.ReplaceAllString(result, "cline://cache")
	return outcome{
		received: strings.TrimPrefix(ts.received(w), before),
		result:   strings.ReplaceAll(result, w.name, "NAME"),
		cached:   cached,
	}
}

// cacheAddress finds where Cline says that it has kept a result that it has cut.
var cacheAddress = regexp.MustCompile(`cline://cache/\S+\.txt`)

// savedFile finds where clinectl says that it has kept a long result, and by which lines to read it.
var savedFile = regexp.MustCompile(`The whole is in (\S+); read lines 1-(\d+)(?:, (\d+) at a time)?`)

// readRest follows the directions that came with a long result, and returns all that it has read.
func (ts turns) readRest(o outcome) string {
	path := o.cached
	lastLine := 300
	atATime := 100
	if saved := savedFile.FindStringSubmatch(o.result); saved != nil {
		path = saved[1]
		lastLine, _ = strconv.Atoi(saved[2]) // The pattern takes only digits.
		atATime, _ = strconv.Atoi(cmp.Or(saved[3], saved[2]))
	}
	var parts []string
	for first := 1; first <= lastLine; first += atATime {
		const part = `{"path":%q,"start_line":%d,"end_line":%d}`
		parts = append(parts, fmt.Sprintf(part, path, first, first+atATime-1))
	}
	read := ts.model.Call("read_files", `{"files":[`+strings.Join(parts, ",")+`]}`)
	return foldedLine.ReplaceAllString(read, "")
}

// foldedLine finds the mark with which clinectl breaks a long line, up to the next line's text.
var foldedLine = regexp.MustCompile(`↩.*?\d+ \| *`)

func (ts turns) received(w way) string {
	calls, err := os.ReadFile(ts.machine.filesOf(w).calls())
	if err != nil && !os.IsNotExist(err) {
		ts.t.Error(err)
	}
	return string(calls)
}

// knows reports whether the model is told of a tool, by its own name or in an index.
func (ts turns) knows(w way, tool string) bool {
	for _, offered := range ts.model.Request().Tools {
		words := strings.Fields(strings.ReplaceAll(offered.Description, ",", " "))
		isListed := offered.Name == w.name+"__describe_tool" && slices.Contains(words, tool)
		if isListed || offered.Name == w.name+"__"+tool {
			return true
		}
	}
	return false
}

// demandKnown demands that the model is told of a tool in every way, the plain one too, or in none.
func (ts turns) demandKnown(tool string, want bool) {
	ts.t.Helper()
	for _, w := range withPlain() {
		if got := ts.knows(w, tool); got != want {
			ts.t.Errorf("%s: the model is told of %s: %t, want %t", w.name, tool, got, want)
		}
	}
}

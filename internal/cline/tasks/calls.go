package tasks

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/bom"
	"clinectl/platform"
)

// Call is one use of an MCP tool, as Cline recorded it. Nothing in it is masked.
type Call struct {
	Time     time.Time
	Project  string
	Tool     string // as the model names it: SERVER__TOOL
	Duration time.Duration
	Failed   bool
	Error    string
	Input    string // JSON

	id     string
	inTask bool // it comes from a task's record, and not from the log
}

// Query says which calls to find.
type Query struct {
	Since time.Time
	Keep  func(Call) bool // may be nil
	Limit int             // of these, only so many of the newest
	// Budget is how many bytes of the log's end, and as many of the newest tasks, are read. Zero reads all.
	Budget int64
}

// Calls returns the matching calls, oldest first, and whether there are older ones. Its memory does not grow with the records.
func Calls(ctx context.Context, env platform.Env, query Query) (calls []Call, more bool) {
	found := collector{Query: query}
	found.readLog(ctx, cmp.Or(env.Get("CLINE_HOOKS_LOG_PATH"), filepath.Join(env.ClineDataDir(), "logs", "hooks.jsonl")))
	found.readTasks(ctx, env.SessionsDir())
	found.prune()
	return found.calls, found.more
}

type collector struct {
	Query
	calls []Call
	more  bool
}

func (c *collector) add(call Call) {
	if !strings.Contains(call.Tool, "__") || call.Time.IsZero() || call.Time.Before(c.Since) {
		return
	}
	if _, err := call.Time.MarshalJSON(); err != nil { // a damaged record, such as one of the year 10000
		return
	}
	if c.Keep != nil && !c.Keep(call) {
		return
	}
	const mostKept = 8 << 10
	for _, text := range []*string{&call.Project, &call.Tool, &call.Error, &call.Input, &call.id} {
		*text = strings.Clone((*text)[:min(len(*text), mostKept)]) // or each would hold its whole line
	}
	c.calls = append(c.calls, call)
	if len(c.calls) > 3*c.Limit {
		c.prune()
	}
}

// prune keeps the newest calls. One that both the log and a task's record have counts once.
func (c *collector) prune() {
	slices.SortStableFunc(c.calls, func(a, b Call) int { return a.Time.Compare(b.Time) })
	logged := map[[2]string][]time.Time{}
	for _, call := range c.calls {
		if key := [2]string{call.id, call.Tool}; !call.inTask {
			logged[key] = append(logged[key], call.Time)
		}
	}
	c.calls = slices.DeleteFunc(c.calls, func(call Call) bool {
		isSame := func(at time.Time) bool { return at.Sub(call.Time).Abs() < time.Second }
		return call.inTask && slices.ContainsFunc(logged[[2]string{call.id, call.Tool}], isSame)
	})
	if extra := len(c.calls) - c.Limit; extra > 0 {
		c.calls = slices.Delete(c.calls, 0, extra)
		c.more = true
	}
}

// openRegular does not wait on a pipe that stands in a record's place.
func openRegular(path string) (*os.File, int64) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0
	}
	return file, info.Size()
}

func (c *collector) readLog(ctx context.Context, path string) {
	file, size := openRegular(path)
	if file == nil {
		return
	}
	defer file.Close()
	if c.Budget > 0 && size > c.Budget {
		_, _ = file.Seek(size-c.Budget, io.SeekStart) // the cut line is skipped as any unknown one
	}
	const longestLine = 4 << 20 // of a longer one, only the start is read
	lines := bufio.NewReaderSize(file, longestLine)
	for err := error(nil); err == nil && ctx.Err() == nil; {
		var line []byte
		line, err = lines.ReadSlice('\n')
		if bytes.Contains(line, []byte(`"tool_result"`)) && bytes.Contains(line, []byte("__")) {
			c.addLogged(line, errors.Is(err, bufio.ErrBufferFull))
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = lines.ReadSlice('\n')
		}
	}
}

func (c *collector) addLogged(line []byte, isCut bool) {
	line = bytes.TrimSpace(bom.Trim(line))
	if !isCut && !bytes.HasSuffix(line, []byte("}")) || gjson.GetBytes(line, "hookName").Str != "tool_result" {
		return
	}
	record := gjson.ParseBytes(line)
	result := record.Get("tool_result")
	after := gjson.Result{}
	if !result.Exists() {
		after = record.Get("postToolUse")
	}
	field := func(own, other string) gjson.Result {
		if result.Exists() {
			return result.Get(own)
		}
		return after.Get(other)
	}
	call := Call{
		Time: timeOf(record.Get("ts")), Project: record.Get("workspaceRoots.0").Str, Tool: field("name", "toolName").Str,
		Input: field("input", "parameters").Raw, id: result.Get("id").Str,
		Duration: time.Duration(field("durationMs", "executionTimeMs").Int()) * time.Millisecond,
	}
	if call.Time.IsZero() {
		call.Time = timeOf(record.Get("timestamp"))
	}
	call.Error, call.Failed = failureIn(field("output", "result"), after.Get("success").Type == gjson.False)
	if message := result.Get("error").String(); message != "" {
		call.Error = message
		call.Failed = true
	}
	c.add(call)
}

func timeOf(value gjson.Result) time.Time {
	if value.Type == gjson.Number {
		return time.UnixMilli(value.Int())
	}
	return value.Time()
}

// failureIn reads what a tool returned: MCP's result, Cline's own error, or either as text.
func failureIn(output gjson.Result, failed bool) (string, bool) {
	text := output.String()
	if !failed && !strings.Contains(text, `"isError"`) && !strings.HasPrefix(text, `{"error"`) {
		return "", false
	}
	if own := gjson.Get(text, "error"); own.Type == gjson.String {
		return own.Str, true
	}
	if !failed && !gjson.Get(text, "isError").Bool() {
		return "", false
	}
	var parts []string
	for _, part := range gjson.Get(text, "content.#.text").Array() {
		parts = append(parts, part.Str)
	}
	return cmp.Or(strings.Join(parts, "\n"), text), true
}

func (c *collector) readTasks(ctx context.Context, dir string) {
	type record struct {
		id      string
		written time.Time
	}
	var records []record
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := os.Stat(recordPath(dir, entry.Name(), ".messages.json")); err == nil && !info.ModTime().Before(c.Since) {
			records = append(records, record{entry.Name(), info.ModTime()})
		}
	}
	slices.SortFunc(records, func(a, b record) int { return b.written.Compare(a.written) })
	spent := int64(0)
	for _, r := range records {
		isTooOld := c.more && len(c.calls) > 0 && r.written.Before(c.calls[0].Time)
		if isTooOld || ctx.Err() != nil || c.Budget > 0 && spent > c.Budget {
			return
		}
		if file, size := openRegular(recordPath(dir, r.id, ".messages.json")); file != nil {
			c.readMessages(file, readTask(recordPath(dir, r.id, ".json")).Project)
			spent += size
			_ = file.Close()
		}
	}
}

// readMessages decodes one message at a time, up to the first that is not JSON.
func (c *collector) readMessages(file io.Reader, project string) {
	decoder := json.NewDecoder(file)
	var value json.RawMessage
	token, err := decoder.Token()
	for err == nil && token != "messages" {
		if token, err = decoder.Token(); err == nil && token != "messages" {
			err = decoder.Decode(&value)
		}
	}
	asked := map[string]Call{}
	for _, err = decoder.Token(); err == nil && decoder.Decode(&value) == nil; {
		message := gjson.ParseBytes(value)
		at := timeOf(message.Get("ts"))
		for _, part := range message.Get("content").Array() {
			switch id := cmp.Or(part.Get("tool_use_id").Str, part.Get("id").Str); part.Get("type").Str {
			case "tool_use":
				asked[id] = Call{Time: at, Project: project, Tool: part.Get("name").Str, Input: part.Get("input").Raw, id: id, inTask: true}
			case "tool_result":
				call := asked[id]
				call.Duration = at.Sub(call.Time)
				call.Time = at
				call.Error, call.Failed = failureIn(part.Get("content"), part.Get("is_error").Bool())
				delete(asked, id)
				c.add(call)
			}
		}
	}
}

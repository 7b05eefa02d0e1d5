// Package usage says what the model gets in a project, what that costs, and what it has done with it.
package usage

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"clinectl/internal/cline/tasks"
	"clinectl/internal/jsontext"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/redact"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/scope"
	"clinectl/platform"
)

// LogOptions say which calls to show.
type LogOptions struct {
	Name              string // of a server; empty for all
	Failed            bool
	Since             time.Duration // zero for any time
	Limit             int
	Arguments, Reveal bool
}

// Log is the result of mcp logs. Unless revealed, it holds no credential.
type Log struct {
	Calls  []Call   `json:"calls"`
	More   bool     `json:"more"` // there are older ones
	Stderr []Stderr `json:"stderr"`
}

// Call is one use of a tool.
type Call struct {
	Time       time.Time       `json:"time"`
	Project    string          `json:"project"`
	Server     string          `json:"server"`
	Tool       string          `json:"tool"`
	DurationMS int64           `json:"durationMs"`
	Failed     bool            `json:"failed"`
	Error      string          `json:"error,omitempty"`
	Arguments  json.RawMessage `json:"arguments,omitempty"`
}

// ReadLog finds calls in Cline's records, of every project.
func ReadLog(ctx context.Context, env platform.Env, files live.Files, opts LogOptions) (Log, error) {
	entries := entriesOf(env, files)
	names := namesOf(env, append(slices.Sorted(maps.Keys(entries)), opts.Name))
	stderr := newStderrFiles(env, entries)
	query := tasks.Query{Limit: opts.Limit, Keep: func(call tasks.Call) bool {
		server, _ := names.split(call.Tool)
		stderr.noteCall(server, call)
		return (opts.Name == "" || server == opts.Name) && (call.Failed || !opts.Failed)
	}}
	if opts.Since > 0 {
		query.Since = time.Now().Add(-opts.Since)
	}
	calls, more := tasks.Calls(ctx, env, query)
	if len(calls) == 0 && opts.Name != "" && entries[opts.Name] == nil {
		return Log{}, files.CheckKnown(opts.Name)
	}
	log := Log{Calls: []Call{}, More: more}
	mask := func(text string) string { return text }
	if !opts.Reveal {
		mask = credentialsOf(ctx, env, entries).Text
	}
	wantsStderr := map[string]bool{}
	if !opts.Failed {
		wantsStderr[opts.Name] = true
	}
	for _, recorded := range calls {
		call := describe(recorded, names, opts, mask)
		log.Calls = append(log.Calls, call)
		if call.Failed {
			wantsStderr[call.Server] = true
		}
	}
	log.Stderr = stderr.recent(wantsStderr, query.Since, mask)
	return log, ctx.Err()
}

func describe(recorded tasks.Call, names serverNames, opts LogOptions, mask func(string) string) Call {
	const longestError = 2000
	call := Call{
		Time:       recorded.Time,
		Project:    recorded.Project,
		DurationMS: recorded.Duration.Milliseconds(),
		Failed:     recorded.Failed,
		Error:      fmt.Sprintf("%.*s", longestError, mask(recorded.Error)),
	}
	input := string(pretty.Ugly([]byte(recorded.Input)))
	call.Server, call.Tool = names.split(recorded.Tool)
	if call.Tool == toolset.Call {
		call.Tool = cmp.Or(mask(gjson.Get(input, "name").Str), call.Tool)
		input = gjson.Get(input, "arguments").String() // An object, or a string that holds one.
	}
	switch {
	case !opts.Arguments || input == "":
	case !json.Valid([]byte(input)):
		call.Arguments = json.RawMessage(`"(too long to show)"`)
	case opts.Reveal:
		call.Arguments = json.RawMessage(input)
	default:
		call.Arguments = json.RawMessage(jsontext.MapStrings(redact.JSON(input), mask))
	}
	return call
}

// entriesOf returns the servers of the live files and of every project, by name.
func entriesOf(env platform.Env, files live.Files) map[string][]live.Entry {
	projects, _ := scope.All(env)
	files = files.Global()
	for _, p := range projects {
		files = append(files, p.File)
	}
	entries := map[string][]live.Entry{}
	for _, file := range files {
		for _, stored := range file.Doc.Entries {
			entry, _ := live.Decode(stored)
			entries[entry.Name] = append(entries[entry.Name], entry)
		}
	}
	return entries
}

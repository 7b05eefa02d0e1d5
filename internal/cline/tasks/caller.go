package tasks

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/platform"
)

// request is a use of a tool that the model has asked for.
type request struct {
	tool  string
	input any
}

func newRequest(tool string, input gjson.Result) request {
	if !input.IsObject() {
		input = gjson.Parse("{}")
	}
	return request{tool, input.Value()}
}

// unanswered is what a task's last message asks for.
type unanswered struct {
	written  time.Time
	size     int64
	requests []request
}

// Callers returns the projects of the editors' tasks that are waiting for this call: an extension records a call before it makes it.
// Nothing else tells of a resumed task, whose record keeps the id of the process that began it.
// Another process's task counts only if it was written after since, because a crash leaves it waiting for good.
func (w *Watcher) Callers(tool string, input gjson.Result, since time.Time) (projects []string) {
	if w.waiting == nil {
		w.waiting = map[string]unanswered{}
	}
	wanted := newRequest(tool, input)
	for id, task := range w.all() {
		if !task.inEditor {
			continue
		}
		path := recordPath(w.Dir, id, ".messages.json")
		info, err := os.Stat(path)
		if err != nil || task.Process != w.Process && info.ModTime().Before(since) {
			continue
		}
		last := w.waiting[id]
		if !last.written.Equal(info.ModTime()) || last.size != info.Size() {
			last = unanswered{info.ModTime(), info.Size(), readRequests(path)}
			w.waiting[id] = last
		}
		if slices.ContainsFunc(last.requests, func(r request) bool { return reflect.DeepEqual(r, wanted) }) {
			projects = append(projects, task.Project)
		}
	}
	return projects
}

func readRequests(path string) (requests []request) {
	data, _ := platform.ReadFile(path)
	messages := gjson.GetBytes(data, "messages").Array()
	if len(messages) == 0 {
		return nil
	}
	for _, part := range messages[len(messages)-1].Get(`content.#(type=="tool_use")#`).Array() {
		part = gjson.Parse(strings.Clone(part.Raw)) // or it would hold the whole file
		requests = append(requests, newRequest(part.Get("name").Str, part.Get("input")))
	}
	return requests
}

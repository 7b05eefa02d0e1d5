package tasks

import (
	"cmp"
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
	folder   string // the one that the model was told it works in; empty if that is not recorded
}

// Callers returns the folders of the editors' tasks that are waiting for this call. An extension
// records a call before it makes it. Nothing else tells of a resumed task, whose record keeps the
// process and the project in which it began.
//
// Another process's task counts only if it was written after since, because a crash leaves it
// waiting for good.
func (w *Watcher) Callers(tool string, input gjson.Result, since time.Time) (folders []string) {
	wanted := newRequest(tool, input)
	isWanted := func(r request) bool { return reflect.DeepEqual(r, wanted) }
	for id, task := range w.all() {
		if !task.inEditor {
			continue
		}
		path := recordPath(w.Dir, id, ".messages.json")
		info, err := os.Stat(path)
		if err != nil || task.Process != w.Process && info.ModTime().Before(since) {
			continue
		}
		if last := w.lastMessage(path, info); slices.ContainsFunc(last.requests, isWanted) {
			folders = append(folders, cmp.Or(last.folder, task.Project))
		}
	}
	return folders
}

// lastMessage reads a task's messages again only if they have changed.
func (w *Watcher) lastMessage(path string, info os.FileInfo) unanswered {
	last := w.waiting[path]
	if last.written.Equal(info.ModTime()) && last.size == info.Size() {
		return last
	}
	data, _ := platform.ReadFile(path)
	last = unanswered{
		written:  info.ModTime(),
		size:     info.Size(),
		requests: lastRequests(data),
		folder:   workingFolder(gjson.GetBytes(data, "system_prompt").Str),
	}
	if w.waiting == nil {
		w.waiting = map[string]unanswered{}
	}
	w.waiting[path] = last
	return last
}

func lastRequests(record []byte) (requests []request) {
	messages := gjson.GetBytes(record, "messages").Array()
	if len(messages) == 0 {
		return nil
	}
	for _, part := range messages[len(messages)-1].Get(`content.#(type=="tool_use")#`).Array() {
		part = gjson.Parse(strings.Clone(part.Raw)) // Otherwise it would keep the whole file in memory.
		requests = append(requests, newRequest(part.Get("name").Str, part.Get("input")))
	}
	return requests
}

// workingFolder returns the folder that Cline's system prompt names. For a resumed task that is
// the folder of the window in which it was resumed.
func workingFolder(prompt string) string {
	_, rest, _ := strings.Cut(prompt, "\n4. Working Directory: ")
	folder, _, _ := strings.Cut(rest, "\n")
	return strings.Clone(strings.TrimSpace(folder))
}

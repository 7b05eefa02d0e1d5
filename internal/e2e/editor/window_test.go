//go:build linux

package editor

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// window is one window of the editor, on a folder of the home.
type window struct {
	*editor
	folder string
	cline  string // the address of the extension in Cline's place
}

func (e *editor) open(folder string) *window {
	page := "http://" + e.address + "/?folder=" + filepath.Join(e.Dir, folder)
	_, err := e.send(http.MethodPut, "http://"+e.devTools+"/json/new?"+url.QueryEscape(page), "")
	e.must(err)
	return e.awaitWindow(folder)
}

func (e *editor) awaitWindow(folder string) *window {
	w := &window{editor: e, folder: folder}
	e.await("a window on "+folder, func() bool {
		address, _ := os.ReadFile(filepath.Join(e.Dir, "windows", folder))
		w.cline = string(address)
		return w.cline != ""
	})
	return w
}

func (w *window) do(action, arguments string) string {
	w.t.Helper()
	answer, err := w.send(http.MethodPost, w.cline+action, arguments)
	w.must(err)
	return answer
}

// changeFolder opens another folder in this window.
func (w *window) changeFolder(folder string) *window {
	w.do("open", fmt.Sprintf(`{"folder": %q}`, filepath.Join(w.Dir, folder)))
	return w.awaitWindow(folder)
}

// setInPanel changes fields of an entry. With "null" it deletes the entry.
func (w *window) setInPanel(entry, fields string) {
	w.t.Helper()
	w.do("edit", fmt.Sprintf(`{"server": %q, "fields": %s}`, entry, fields))
}

// wantTask starts a task, and checks the tools that its model gets.
func (w *window) wantTask(when, want string) {
	w.t.Helper()
	if got := w.do("task", "{}"); got != want {
		w.t.Fatalf("%s, a task in %s gets\n\t%s\nand should get\n\t%s", when, w.folder, got, want)
	}
}

// awaitTask is wantTask after a change that leaves Cline's settings alone. The window hears of it a moment later.
func (w *window) awaitTask(when, want string) {
	w.t.Helper()
	w.await(fmt.Sprintf("%s in %s, %s", want, w.folder, when), func() bool { return w.do("task", "{}") == want })
}

// wantCall calls an entry's inspect, whose answer starts with the folder that the server runs in.
func (w *window) wantCall(entry, wantPart string) {
	w.t.Helper()
	got := w.do("call", fmt.Sprintf(`{"server": %q, "tool": "inspect"}`, entry))
	if !strings.Contains(got, wantPart) {
		w.t.Fatalf("in %s, a call of %s gives %.300q, without %q", w.folder, entry, got, wantPart)
	}
}

func (w *window) inOwnFolder() string { return "cwd=" + filepath.Join(w.Dir, w.folder) + "\n" }

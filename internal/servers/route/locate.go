package route

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/tasks"
	"clinectl/internal/servers/companion"
	"clinectl/platform"
)

// locator finds the projects of the editor's window that has started this process.
// The companion extension knows them from the start. Without it, Cline's task records tell later.
type locator struct {
	env       platform.Env
	companion *companion.Window
	tasks     tasks.Watcher
	began     time.Time

	hasCompanion bool // it has named the folders
}

// place is where a window is.
type place struct {
	known bool
	roots []string // a project for each of its folders; the first is the one that tasks run in
}

func newLocator(env platform.Env, sessionsDir string) *locator {
	return &locator{
		env:       env,
		companion: companion.WindowOf(env, os.Getppid()),
		tasks:     tasks.Watcher{Dir: sessionsDir, Process: os.Getppid()},
		began:     time.Now(),
	}
}

func (l *locator) placeOf(folders ...string) place {
	at := place{known: true}
	for _, folder := range folders {
		if root := rootOf(l.env, folder); !slices.Contains(at.roots, root) {
			at.roots = append(at.roots, root)
		}
	}
	return at
}

// window returns where the window is now.
func (l *locator) window() place {
	if folders, known := l.companion.Folders(); known {
		l.hasCompanion = true
		return l.placeOf(folders...)
	}
	// A task that ended before this process began is no evidence, because an earlier window
	// may have had the same process id.
	if task, found := l.tasks.Newest(); found && (task.Running || task.Written.After(l.began)) {
		return l.placeOf(task.Project)
	}
	return place{}
}

// call returns where a call of a tool, as the model names it, belongs. If the window and the
// waiting tasks disagree, or nothing tells, it returns an error and the call must not be sent.
func (l *locator) call(tool string, arguments gjson.Result) (place, error) {
	callers := l.placeOf(l.tasks.Callers(tool, arguments, l.began)...).roots
	window := l.window()
	if task, found := l.tasks.Newest(); found && !window.known {
		window = l.placeOf(task.Project)
	}
	isInWindow := func(root string) bool { return slices.Contains(window.roots, root) }
	switch {
	case window.known && len(callers) > 0 && !slices.ContainsFunc(callers, isInWindow):
		return place{}, fmt.Errorf("this task works in %s and this window does not, so the call was not sent; "+
			"resume the task in a window on its own project", callers[0])
	case window.known:
		return window, nil
	case len(callers) == 1:
		return place{known: true, roots: callers}, nil
	case len(callers) > 1:
		return place{}, errors.New("tasks of several projects wait for this same call, so it was not sent; " +
			"call again, or start a new task")
	}
	return place{}, errors.New("this editor has not recorded which project it is in, so the call was not sent; " +
		"to see how to let it know, run: clinectl doctor")
}

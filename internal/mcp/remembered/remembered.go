// Package remembered keeps what clinectl has seen of a server, so that it need not be started to
// tell: its answer to initialize, its lists, and the end of its stderr. All of it is private and
// bounded, holds no stored secret, and may be deleted at any time.
package remembered

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/jsontext"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/store"
	"clinectl/platform"
)

const (
	version    = 1
	maxServers = 400
	maxFolders = 200
	maxSize    = 4 << 20
)

// listTools is the method under which Answers holds the tools.
const listTools = "tools/list"

// Answers is what a server says before any call.
type Answers struct {
	Greeting json.RawMessage            `json:"greeting"` // the result of initialize
	Lists    map[string]json.RawMessage `json:"lists"`    // by method: the items of all pages, unfiltered
}

// SetList replaces the items of one list.
func (a *Answers) SetList(method string, items json.RawMessage) {
	if a.Lists == nil {
		a.Lists = map[string]json.RawMessage{}
	}
	a.Lists[method] = items
}

func (a Answers) declaresTools() bool {
	return gjson.GetBytes(a.Greeting, "capabilities.tools").Exists()
}

func (a Answers) hasTools() bool { return gjson.GetBytes(a.Lists[listTools], "0").Exists() }

func (a Answers) hasSameTools(other Answers) bool {
	tools := gjson.ParseBytes(a.Lists[listTools])
	otherTools := gjson.ParseBytes(other.Lists[listTools])
	return tools.Raw == otherTools.Raw || config.SameJSON(tools, otherTools)
}

// record is the stored format.
type record struct {
	Version int `json:"version"`
	Answers
	// Folders are those in which the server has listed exactly these tools.
	Folders []string `json:"folders,omitempty"`
	// Inputs is the digest of the secrets and variables that it had then.
	Inputs string `json:"inputs,omitempty"`
}

// Server is the place of what is remembered of one way to start or dial a server. Another way has
// another place.
type Server struct{ dir, key string }

// Of returns the place for a server, seen through any wrapping, in the state folder home.
func Of(home string, launch config.Server) Server {
	launch.Timeout = 0
	launch.Disabled = false
	launch.AutoApprove = nil
	sum := sha256.Sum256([]byte(config.Encode(launch)))
	return Server{dir: filepath.Join(home, "remembered"), key: fmt.Sprintf("%x", sum[:16])}
}

func (s Server) path(extension string) string { return filepath.Join(s.dir, s.key+extension) }

// Recall returns the answers that can stand for the server's own under these conditions.
func (s Server) Recall(now Conditions) (answers Answers, found bool) {
	old, found := s.load()
	switch {
	case !found, !slices.Contains(old.Folders, now.folder):
		return Answers{}, false
	case old.Inputs != now.inputs && !now.cannotStart:
		return Answers{}, false
	case old.declaresTools() && !old.hasTools():
		// Many servers list no tools while something is wrong, and no call would ever show that
		// it has been put right.
		return Answers{}, false
	}
	return now.restoreSecrets(old.Answers), true
}

// Record stores what a server has said under these conditions. If its tools are the ones that
// were known, the record holds for one more folder. Otherwise it starts anew.
func (s Server) Record(then Conditions, answers Answers) {
	if _, listed := answers.Lists[listTools]; !listed && answers.declaresTools() {
		return
	}
	answers, exact := then.hideSecrets(answers)
	next := record{Inputs: then.inputs}
	old, found := s.load()
	if found && old.Inputs == then.inputs && old.hasSameTools(answers) {
		next.Lists = maps.Clone(old.Lists)
		next.Folders = old.Folders
	}
	next.Greeting = answers.Greeting
	for method, items := range answers.Lists {
		next.SetList(method, items)
	}
	if !exact {
		next.Folders = nil
	} else if !slices.Contains(next.Folders, then.folder) {
		next.Folders = append(next.Folders, then.folder)
		next.Folders = next.Folders[max(len(next.Folders)-maxFolders, 0):]
	}
	s.save(next)
}

// Distrust makes the record hold for no folder, so that the next task starts the real server.
func (s Server) Distrust() {
	if old, found := s.load(); found {
		old.Folders = nil
		s.save(old)
	}
}

// SaveTools stores the tools of a server that was started without the proxy. They serve to count
// and show, and the proxy answers from them only where it has seen the same ones itself.
func (s Server) SaveTools(greeting string, tools toolset.List) {
	next := record{}
	next.Greeting = json.RawMessage(greeting)
	next.SetList(listTools, json.RawMessage(tools.JSON()))
	if old, found := s.load(); !found || !old.hasSameTools(next.Answers) {
		s.save(next)
	}
}

// Tools returns the tools that the server had when it was last seen, under any conditions.
// An empty list counts as unknown.
func (s Server) Tools() (tools toolset.List, known bool) {
	old, found := s.load()
	known = found && (old.hasTools() || !old.declaresTools())
	return toolset.Parse(string(old.Lists[listTools])), known
}

// SeenIn reports whether the record holds for a folder.
func (s Server) SeenIn(folder string) bool {
	old, _ := s.load()
	return slices.Contains(old.Folders, folder)
}

// load returns false for a record that is missing, damaged or from a later version.
func (s Server) load() (stored record, found bool) {
	data, err := platform.ReadFile(s.path(".json"))
	if err != nil {
		return record{}, false
	}
	// Parts of it become messages, each of which must be one line. No string in JSON holds a line
	// end.
	data = bytes.ReplaceAll(data, []byte("\r"), nil)
	data = bytes.ReplaceAll(data, []byte("\n"), nil)
	if _, tooDeep := config.TooDeep(data); tooDeep {
		return record{}, false
	}
	if json.Unmarshal(data, &stored) != nil || !stored.isUsable() {
		return record{}, false
	}
	return stored, true
}

func (r record) isUsable() bool {
	for _, list := range r.Lists {
		if !gjson.ParseBytes(list).IsArray() {
			return false
		}
	}
	return r.Version == version && gjson.GetBytes(r.Greeting, "protocolVersion").Exists()
}

// save replaces the record. If it cannot, the server is simply started again next time.
func (s Server) save(next record) {
	next.Version = version
	path := s.path(".json")
	data, err := jsontext.Compact(next) // An escaped & or < would count toward a tool's tokens.
	if err != nil || len(data) > maxSize {
		_ = os.Remove(path)
		return
	}
	if old, _ := platform.ReadFile(path); bytes.Equal(old, data) {
		return
	}
	if store.WriteCache(path, data) == nil {
		s.dropOldest()
	}
}

// dropOldest deletes a quarter of the files once there are too many.
func (s Server) dropOldest() {
	const filesOfEach = 3
	entries, _ := os.ReadDir(s.dir)
	if len(entries) <= maxServers*filesOfEach {
		return
	}
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files[:len(files)/4] {
		_ = os.Remove(filepath.Join(s.dir, file.Name()))
	}
}

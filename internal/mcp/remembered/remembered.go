// Package remembered keeps what clinectl has seen of a server, so that it need not be started to tell: its answer to
// initialize, its lists, and the end of its stderr. All of it is private, bounded, and may be deleted at any time.
package remembered

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/store"
	"clinectl/platform"
)

const (
	version    = 1
	maxServers = 400
	maxSize    = 4 << 20
)

// Answers is what a server says before any call. It is a stored format.
type Answers struct {
	Version  int                        `json:"version"`
	Greeting json.RawMessage            `json:"greeting"` // the result of initialize
	Lists    map[string]json.RawMessage `json:"lists"`    // by method: the items of all pages, unfiltered
}

// listTools is the method under which Answers holds the tools.
const listTools = "tools/list"

// Server is the place of what is remembered of one way to start or dial a server. Another way has another place.
type Server struct{ dir, key string }

// Of returns the place for a server, seen through any wrapping, in the state folder home.
func Of(home string, launch config.Server) Server {
	launch.Timeout, launch.Disabled, launch.AutoApprove = 0, false, nil
	sum := sha256.Sum256([]byte(config.Encode(launch)))
	return Server{dir: filepath.Join(home, "remembered"), key: fmt.Sprintf("%x", sum[:16])}
}

func (s Server) path(extension string) string { return filepath.Join(s.dir, s.key+extension) }

// Load returns false for a record that is missing, damaged or from a later version.
func (s Server) Load() (answers Answers, found bool) {
	data, err := platform.ReadFile(s.path(".json"))
	// Parts of it become messages, each of which must be one line. No string in JSON holds a line end.
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r"), nil), []byte("\n"), nil)
	if _, tooDeep := config.TooDeep(data); err != nil || tooDeep || json.Unmarshal(data, &answers) != nil || answers.Version != version {
		return Answers{}, false
	}
	for _, list := range answers.Lists {
		if !gjson.ParseBytes(list).IsArray() {
			return Answers{}, false
		}
	}
	if !gjson.GetBytes(answers.Greeting, "protocolVersion").Exists() {
		return Answers{}, false
	}
	return answers, true
}

// Save replaces the record. If it cannot, the server is simply started again next time.
func (s Server) Save(answers Answers) {
	answers.Version = version
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // an escape would count toward a tool's tokens
	if encoder.Encode(answers) != nil || data.Len() > maxSize {
		_ = os.Remove(s.path(".json"))
		return
	}
	if store.WriteCache(s.path(".json"), data.Bytes()) == nil {
		s.dropOldest()
	}
}

// SaveTools records a greeting and the tools, and keeps the other lists.
func (s Server) SaveTools(greeting string, tools toolset.List) {
	answers, found := s.Load()
	if !found || answers.Lists == nil {
		answers.Lists = map[string]json.RawMessage{}
	}
	answers.Greeting, answers.Lists[listTools] = json.RawMessage(greeting), json.RawMessage(tools.JSON())
	s.Save(answers)
}

// Tools returns the remembered tools, and whether there is such a list.
func (s Server) Tools() (toolset.List, bool) {
	answers, _ := s.Load()
	list, known := answers.Lists[listTools]
	return toolset.Parse(string(list)), known
}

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

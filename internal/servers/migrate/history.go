package migrate

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"clinectl/internal/store"
	"clinectl/platform"
)

// historyRecord is one command of the history, in the form that the earlier releases wrote.
type historyRecord struct {
	path     string
	data     []byte
	oldSteps []historyStep // those that changed an old file
}

type historyStep struct {
	Kind   string   `json:"kind"`
	Path   string   `json:"path"`
	Before fileTree `json:"before,omitempty"`
	After  fileTree `json:"after,omitempty"`
}

// fileTree holds a file under ".", and is nil for a missing one.
type fileTree store.Tree

func (t fileTree) data() []byte { return t["."].Data }

func treeOf(data []byte) fileTree { return fileTree{".": {Mode: 0o600, Data: data}} }

// readHistory returns the records, newest first. One that cannot be read cannot be undone either.
func readHistory(env platform.Env) (records []*historyRecord) {
	dir := filepath.Join(env.StateDir(), "history")
	entries, _ := os.ReadDir(dir)
	for _, entry := range slices.Backward(entries) {
		record := &historyRecord{path: filepath.Join(dir, entry.Name())}
		record.data, _ = platform.ReadFile(record.path)
		if !gjson.ValidBytes(record.data) || gjson.GetBytes(record.data, "version").Int() != 1 {
			continue
		}
		for _, raw := range gjson.GetBytes(record.data, "steps").Array() {
			var step historyStep
			if isOldPath(env, raw.Get("path").Str) && json.Unmarshal([]byte(raw.Raw), &step) == nil {
				record.oldSteps = append(record.oldSteps, step)
			}
		}
		records = append(records, record)
	}
	return records
}

// convertHistory plans to make each command of the history one that changed the new files.
// It goes back through them, so that it knows what the other old files held at the time.
func (m *migration) convertHistory() (changes []store.Change) {
	for _, g := range m.groups {
		g.convert(m.current) // this notes the names of its servers
	}
	state := maps.Clone(m.current)
	newSteps := make([][]historyStep, len(m.history))
	for i, record := range m.history {
		newSteps[i] = m.stepBack(state, record)
	}
	toolsPaths := m.toolsPaths()
	for i, record := range m.history {
		converted := m.withSteps(record, newSteps[i], toolsPaths)
		if !bytes.Equal(converted, record.data) {
			changes = append(changes, store.EditSecret(record.path, func([]byte) ([]byte, error) { return converted, nil }))
		}
	}
	return changes
}

// stepBack takes state to before a command, and returns what the command did to the records.
func (m *migration) stepBack(state oldState, record *historyRecord) (steps []historyStep) {
	var touched []*group
	for _, step := range record.oldSteps {
		state[step.Path] = step.After.data()
		if g := m.groupOf[keyOf(step.Path)]; g != nil && !slices.Contains(touched, g) {
			touched = append(touched, g)
		}
	}
	for _, g := range touched {
		steps = append(steps, historyStep{Kind: "settings", Path: g.path(), After: treeOf(g.convert(state).Encode())})
	}
	for _, step := range record.oldSteps {
		state[step.Path] = step.Before.data()
	}
	for i, g := range touched {
		steps[i].Before = treeOf(g.convert(state).Encode())
	}
	return steps
}

// withSteps returns a record with new steps in place of the old ones.
func (m *migration) withSteps(record *historyRecord, added []historyStep, toolsPaths map[string]string) []byte {
	var steps []json.RawMessage
	for _, step := range added {
		raw, _ := json.Marshal(step) // bytes and strings always encode
		steps = append(steps, raw)
	}
	isChanged := len(record.oldSteps) > 0
	for _, step := range gjson.GetBytes(record.data, "steps").Array() {
		raw := step.Raw
		path := step.Get("path").Str
		if moved := toolsPaths[path]; moved != "" {
			raw, _ = sjson.Set(raw, "path", moved) // it fails only on an empty path
			raw, _ = sjson.Delete(raw, "newDir")
			isChanged = true
		}
		if !isOldPath(m.env, path) {
			steps = append(steps, json.RawMessage(raw))
		}
	}
	if !isChanged {
		return record.data
	}
	converted, _ := sjson.SetBytes(record.data, "steps", steps)
	return converted
}

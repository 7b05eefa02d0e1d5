package servers

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/release"
	"clinectl/internal/store"
	"clinectl/platform"
)

// acceptedRecord holds the tools of one server as the person last accepted them. It is a stored format.
type acceptedRecord struct {
	Version int                        `json:"version"`
	Tools   map[string]json.RawMessage `json:"tools"`
}

const acceptedVersion = 1

// acceptedPath keeps a repository's accepted tools with its record.
func acceptedPath(env platform.Env, files live.Files, name string) string {
	if holders := files.Holding(name); len(holders) > 0 && holders[0].Repo != nil {
		return holders[0].Repo.ToolsPath(name)
	}
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(env.StateDir(), "accepted", hex.EncodeToString(sum[:16])+".json")
}

// AcceptedAt returns when the person last chose a server or its version, or the zero time if that is not on record.
func AcceptedAt(env platform.Env, files live.Files, name string) time.Time {
	info, err := os.Stat(acceptedPath(env, files, name))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// acceptedTools returns false if there is no record. One that cannot be read is an error: it could hide a change.
func acceptedTools(env platform.Env, files live.Files, name string) (tools toolset.List, found bool, err error) {
	path := acceptedPath(env, files, name)
	data, err := platform.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	var record acceptedRecord
	if _, tooDeep := config.TooDeep(data); err != nil || tooDeep || json.Unmarshal(data, &record) != nil ||
		record.Version != acceptedVersion {
		return nil, false, fmt.Errorf("the record of the accepted tools, %s, is damaged or from a later clinectl", path)
	}
	for _, name := range slices.Sorted(maps.Keys(record.Tools)) {
		tools = append(tools, toolset.Tool{Result: gjson.ParseBytes(record.Tools[name])})
	}
	return tools, true, nil
}

func encodeAccepted(tools toolset.List) ([]byte, error) {
	record := acceptedRecord{Version: acceptedVersion, Tools: map[string]json.RawMessage{}}
	for _, tool := range tools {
		record.Tools[tool.Name()] = json.RawMessage(tool.Raw)
	}
	return json.Marshal(record)
}

// toolLists returns what each server that the plan touches was seen to have.
func (plan *Plan) toolLists() map[string]*probe.ToolList {
	toolLists := map[string]*probe.ToolList{}
	for _, edit := range plan.allEdits() {
		if edit.toolList != nil {
			toolLists[edit.Name] = edit.toolList
		}
	}
	for _, checked := range plan.Checked {
		hasListed := checked.Probe != nil && checked.Probe.ToolList != nil
		if hasListed && !checked.Refused && toolLists[checked.Name] == nil {
			toolLists[checked.Name] = checked.Probe.ToolList
		}
	}
	return toolLists
}

// acceptTools records the tools of a server that the person has chosen anew, and of any that is
// seen for the first time.
func (m Manager) acceptTools(plan *Plan) (changes []store.Change) {
	toolLists := plan.toolLists()
	after := sync.OnceValue(func() live.Files {
		files, _ := m.foresee(plan) // the write reports an error
		return files
	})
	chosen := map[string]bool{}
	if len(plan.Edits) == 0 {
		chosen = plan.sync.readyNames()
	}
	for _, edit := range plan.allEdits() {
		chosen[edit.Name] = chosen[edit.Name] || edit.acceptsTools
		path := acceptedPath(m.Env, ownFiles(plan.files, plan.Scope), edit.Name)
		switch {
		case edit.renameTo != "":
			changes = append(changes, moveAccepted(path, acceptedPath(m.Env, after(), edit.renameTo))...)
		case edit.put != nil && toolLists[edit.Name] == nil:
			changes = append(changes, deleteAccepted(acceptedPath(m.Env, after(), edit.Name))...)
		case edit.remove, edit.acceptsTools && toolLists[edit.Name] == nil:
			changes = append(changes, deleteAccepted(path)...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(toolLists)) {
		entry, _ := after().Entry(name)
		tools := toolLists[name].Tools
		isWithheld := entry.Proxy.LockTools && !maps.Equal(entry.Proxy.Locked, tools.Digests())
		changes = append(changes, store.EditState(acceptedPath(m.Env, after(), name), func(old []byte) ([]byte, error) {
			if old != nil && (!chosen[name] || isWithheld) {
				return old, nil
			}
			return encodeAccepted(tools)
		}))
	}
	return changes
}

func moveAccepted(from, to string) []store.Change {
	if from == to || !platform.Exists(from) {
		return nil
	}
	copyIt := store.EditState(to, func([]byte) ([]byte, error) { return platform.ReadFile(from) })
	return append([]store.Change{copyIt}, deleteAccepted(from)...)
}

func deleteAccepted(path string) []store.Change {
	if !platform.Exists(path) {
		return nil
	}
	return []store.Change{store.EditState(path, func([]byte) ([]byte, error) { return nil, nil })}
}

// ChangedTools reports how the tools that a start showed differ from those that the person accepted.
func ChangedTools(env platform.Env, files live.Files, result probe.Result) []diag.Finding {
	entry, err := files.Entry(result.Name)
	if err != nil || result.ToolList == nil {
		return nil
	}
	hint := "accept them with: clinectl mcp update " + diag.Shell(entry.Name)
	if main := mainPackage(entry.Server); len(main) > 0 && main[0].IsPinned() { // or it would move to the newest too
		hint += " --to " + diag.Shell(release.Exact(main[0]))
	}
	finding := func(message, diff string) []diag.Finding {
		return []diag.Finding{aboutServer(entry.Name, ruleToolsChanged.Finding(nil, strings.TrimSpace(message+"\n"+diff), hint))}
	}
	accepted, found, err := acceptedTools(env, files, entry.Name)
	if err != nil {
		return finding("its tools may have changed: "+err.Error(), "")
	}
	now := result.ToolList.Tools.Allowed(entry.Proxy)
	withheld := without(now.Names(), now.Callable(entry.Proxy).Names())
	changes := toolset.Compare(accepted.Allowed(entry.Proxy), now)
	switch {
	case found && !changes.IsEmpty():
		message := "its tools have changed since you accepted them: " + changes.String()
		if len(withheld) > 0 {
			message += "; the proxy withholds those that are new or changed"
		}
		return finding(result.ToolList.Mask(message), result.ToolList.Mask(changes.Diff))
	case len(withheld) > 0:
		return finding(result.ToolList.Mask("the proxy withholds tools that are new or have changed: "+strings.Join(withheld, ", ")), "")
	}
	return nil
}

// AcceptedTools returns the tools of a server as the person last accepted them.
// It returns none if the record is missing or cannot be read.
func AcceptedTools(env platform.Env, files live.Files, name string) toolset.List {
	tools, _, _ := acceptedTools(env, files, name)
	return tools
}

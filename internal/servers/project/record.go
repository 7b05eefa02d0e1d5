package project

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
	"clinectl/platform"
)

const recordVersion = 1

// record is what clinectl remembers of one project, in projects/DIGEST.json. Of entries it holds digests, never values.
type record struct {
	Version int    `json:"version"`
	Root    string `json:"root"`
	// Accepted holds, by server, the digest of each form that the person has accepted.
	Accepted map[string][]string `json:"accepted"`
	// Live holds, by live file and then by server, what sync last wrote. The scope file is under scopeKey.
	Live map[string]map[string]synced `json:"live"`
	// Everywhere is set when the person has chosen to keep the servers global.
	Everywhere bool `json:"everywhere,omitempty"`
}

const scopeKey = "scope"

// keyOf returns a file's key in Live. Another project's scope file has none that could be there.
func (r record) keyOf(file platform.SettingsFile) string {
	if file.Target == live.ScopeTarget && filepath.Base(file.Path) == live.ProjectKey(r.Root)+".json" {
		return scopeKey
	}
	return file.Path
}

// synced is the project's side of a live entry. Where the entry now differs, the person changed it.
type synced struct {
	Launch      string   `json:"launch"` // a digest of what it starts or dials, which survives Cline's rewrites
	Timeout     float64  `json:"timeout"`
	Disabled    bool     `json:"disabled,omitempty"`
	AutoApprove []string `json:"autoApprove,omitempty"`
	// KeepDisabled is set when the person had disabled the server before the project did.
	KeepDisabled bool `json:"keepDisabled,omitempty"`
	// Parked is set while the server has left the project, as on another branch.
	Parked *parked `json:"parked,omitempty"`
}

// parked is the person's side of a live entry that sync removed, kept for its return.
type parked struct {
	Timeout     float64         `json:"timeout,omitempty"`
	Disabled    bool            `json:"disabled,omitempty"`
	AutoApprove []string        `json:"autoApprove,omitempty"`
	Origin      string          `json:"origin,omitempty"`
	OAuth       json.RawMessage `json:"oauth,omitempty"` // for Origin alone, as are the client and the proxy's login
	OAuthClient json.RawMessage `json:"oauthClient,omitempty"`
	Proxy       wrap.Options    `json:"proxy,omitzero"`
	Secrets     []string        `json:"secrets,omitempty"` // their names
}

// Records says which live entries belong to which project.
type Records struct {
	dir string
	all []record
}

// ReadRecords reads the records of every project that has been synced.
func ReadRecords(env platform.Env) (Records, error) {
	records := Records{dir: filepath.Join(env.StateDir(), "projects")}
	entries, err := os.ReadDir(records.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return records, store.ReadError(records.dir, err)
	}
	for _, entry := range entries {
		path := filepath.Join(records.dir, entry.Name())
		if filepath.Ext(path) != ".json" {
			continue
		}
		data, err := platform.ReadFile(path)
		if err != nil {
			return records, store.ReadError(path, err)
		}
		read, err := decodeRecord(path, data)
		if err != nil {
			return records, err
		}
		records.all = append(records.all, read)
	}
	return records, nil
}

func decodeRecord(path string, data []byte) (record, error) {
	var read record
	if err := json.Unmarshal(data, &read); err != nil {
		return read, diag.Fail("the project record %s is damaged: %w", path, err).
			WithHint("delete it: that project's live servers then count as your own")
	}
	if read.Version != recordVersion {
		return read, diag.Fail("the project record %s has format version %d, and this clinectl reads %d", path,
			read.Version, recordVersion).
			WithHint("upgrade clinectl")
	}
	return read, nil
}

func (r Records) of(root string) record {
	if i := slices.IndexFunc(r.all, func(known record) bool { return known.Root == root }); i >= 0 {
		return r.all[i]
	}
	return record{Root: root}
}

// Owner returns the root of the project that put this entry into a live file, or "" if the entry is the person's own.
func (r Records) Owner(file platform.SettingsFile, entry config.Entry) string {
	for _, known := range r.all {
		if _, ok := known.recognise(file, entry); ok {
			return known.Root
		}
	}
	return ""
}

// recognise returns what sync wrote, if this entry is still that.
func (r record) recognise(file platform.SettingsFile, entry config.Entry) (synced, bool) {
	launch, keys := "", []string{r.keyOf(file)}
	if file.Target != live.ScopeTarget { // Cline's migration copies entries from one of its files to another
		keys = append(keys, slices.DeleteFunc(slices.Sorted(maps.Keys(r.Live)), func(key string) bool { return key == scopeKey })...)
	}
	for _, recorded := range keys {
		wrote, ok := r.Live[recorded][entry.Name]
		if ok && launch == "" {
			launch = launchDigest(wrap.Inner(entry.Server()))
		}
		if ok && wrote.Parked == nil && wrote.Launch == launch {
			return wrote, true
		}
	}
	return synced{}, false
}

// edit plans a change to one project's record. A record that is left with nothing is deleted.
func (r Records) edit(root string, change func(*record)) store.Change {
	path := filepath.Join(r.dir, live.ProjectKey(root)+".json")
	return store.EditState(path, func(data []byte) ([]byte, error) {
		edited := record{Version: recordVersion, Root: root}
		if data != nil {
			var err error
			if edited, err = decodeRecord(path, data); err != nil {
				return nil, err
			}
		}
		change(&edited)
		maps.DeleteFunc(edited.Live, func(_ string, servers map[string]synced) bool { return len(servers) == 0 })
		if len(edited.Live)+len(edited.Accepted) == 0 && !edited.Everywhere {
			return nil, nil
		}
		// One field a line, so that undo can merge by line.
		encoded, err := json.MarshalIndent(edited, "", "  ")
		return append(encoded, '\n'), err
	})
}

// Disown plans to record that the named entries of files belong to no project: the person has removed or replaced them.
func (r Records) Disown(files live.Files, names ...string) []store.Change {
	var changes []store.Change
	for _, known := range r.all {
		if known.holdsAny(files, names) {
			changes = append(changes, r.edit(known.Root, func(edited *record) { edited.forget(files, names...) }))
		}
	}
	return changes
}

// DisownShown is Disown for the entries that count in the working folder, and leaves another project's of the same name.
func (r Records) DisownShown(files live.Files, names ...string) (changes []store.Change) {
	for _, file := range files {
		shown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return len(live.Files{file}.Holding(name)) == 0 })
		changes = append(changes, r.Disown(live.Files{file}, shown...)...)
	}
	return changes
}

func (r record) holdsAny(files live.Files, names []string) bool {
	return slices.ContainsFunc(files, func(file live.File) bool {
		return slices.ContainsFunc(names, func(name string) bool { return r.Live[r.keyOf(file.SettingsFile)][name].Launch != "" })
	})
}

func (r record) forget(files live.Files, names ...string) {
	for _, file := range files {
		for _, name := range names {
			delete(r.Live[r.keyOf(file.SettingsFile)], name)
		}
	}
}

func launchDigest(s config.Server) string {
	s.Timeout, s.Disabled, s.AutoApprove = 0, false, nil
	return digest(config.Encode(s))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

package repo

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/bom"
	"clinectl/internal/diag"
	"clinectl/internal/fileversion"
	"clinectl/internal/jsontext"
	"clinectl/internal/store"
	"clinectl/platform"
)

const recordVersion = 1

// Record is the stored format of all that the person has decided about one repository.
// Undo merges it field by field, so it holds no list of objects.
type Record struct {
	Version int `json:"version"`
	// Everywhere is set when the person has chosen to have the team's servers in every project.
	Everywhere bool                   `json:"everywhere,omitempty"`
	Team       map[string]TeamServer  `json:"team,omitempty"`
	Local      map[string]LocalServer `json:"local,omitempty"`
	Switches   map[string]bool        `json:"switches,omitempty"` // whether a global server is on here
}

// TeamServer is the person's side of an entry of the team's file. It outlives the entry, so that
// nothing is lost on a branch without it.
type TeamServer struct {
	// Entry is the team's entry as it was last synced. It is empty unless clinectl itself gives
	// Cline the server, in this repository alone.
	Entry     json.RawMessage `json:"entry,omitempty"`
	Accepted  []string        `json:"accepted,omitempty"` // the digest of each form that has consent
	Overrides Overrides       `json:"overrides,omitzero"`
	Copies    map[string]Copy `json:"copies,omitempty"` // by the path of one of Cline's files
}

// LocalServer is a server of the person's own, for this repository alone.
type LocalServer struct {
	Entry     json.RawMessage `json:"entry"` // what it starts or dials, with paths from the root
	Overrides Overrides       `json:"overrides,omitzero"`
}

// IsSynced reports whether clinectl gives Cline this server wherever the team's file has it.
func (t TeamServer) IsSynced() bool { return t.Entry != nil }

// Accept records consent to a form of the entry.
func (t *TeamServer) Accept(form Form) {
	// A branch switch brings old forms back, and they need no new consent.
	const mostForms = 32
	if slices.Contains(t.Accepted, form.Digest()) {
		return
	}
	t.Accepted = append(slices.Clone(t.Accepted), form.Digest())
	t.Accepted = t.Accepted[max(0, len(t.Accepted)-mostForms):]
}

// SetCopy records what is in one of Cline's files.
func (t *TeamServer) SetCopy(path string, written Copy) {
	if t.Copies == nil {
		t.Copies = map[string]Copy{}
	}
	t.Copies[path] = written
}

// NewRecord returns a record that holds nothing.
func NewRecord() Record {
	return Record{Team: map[string]TeamServer{}, Local: map[string]LocalServer{}, Switches: map[string]bool{}}
}

// IsEmpty reports whether the record holds nothing.
func (r Record) IsEmpty() bool { return len(r.Team)+len(r.Local)+len(r.Switches) == 0 && !r.Everywhere }

// NeedsPlugin reports whether Cline gets anything of the record through clinectl's plugin.
func (r Record) NeedsPlugin() bool {
	return len(r.Local)+len(r.Switches) > 0 || slices.ContainsFunc(slices.Collect(maps.Values(r.Team)), TeamServer.IsSynced)
}

// Merge adds what another record has under names that this one lacks.
func (r *Record) Merge(other Record) {
	r.Everywhere = r.Everywhere || other.Everywhere
	for name, on := range other.Switches {
		if _, isSet := r.Switches[name]; !isSet {
			r.Switches[name] = on
		}
	}
	for name, local := range other.Local {
		if _, isTaken := r.Local[name]; !isTaken {
			r.Local[name] = local
		}
	}
	for name, theirs := range other.Team {
		team := r.Team[name]
		if !team.IsSynced() {
			team.Entry = theirs.Entry
		}
		if team.Overrides.IsZero() {
			team.Overrides = theirs.Overrides
		}
		team.Accepted = append(without(theirs.Accepted, team.Accepted), team.Accepted...)
		for path, written := range theirs.Copies {
			if own, found := team.Copies[path]; !found || own.Removed && !written.Removed {
				team.SetCopy(path, written)
			}
		}
		r.Team[name] = team
	}
}

func readRecord(path string) (Record, error) {
	data, err := platform.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Record{}, store.ReadError(path, err)
	}
	return DecodeRecord(path, data)
}

// DamagedError is the cause of the error for a record that cannot be decoded.
type DamagedError struct {
	Path  string
	Cause error
}

func (e DamagedError) Error() string {
	return "the project record " + e.Path + " is damaged: " + e.Cause.Error()
}

// DecodeRecord reads the content of the record at path. Nil is an empty record.
func DecodeRecord(path string, data []byte) (Record, error) {
	record := NewRecord()
	if data == nil {
		return record, nil
	}
	data = bom.Trim(data)
	if err := fileversion.Check(path, data, recordVersion); err != nil {
		return record, err
	}
	_, err := config.Parse(data) // It says where a fault is, and limits nesting.
	var read Record
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields() // one that is ignored could be a restriction
		err = decoder.Decode(&read)
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("it is empty")
	}
	if err == nil && read.Version != recordVersion {
		err = errors.New("it has no version")
	}
	if err != nil {
		return record, diag.Fail("%w", DamagedError{path, err}).
			WithHint("restore it from the history with: clinectl doctor --fix; if the history has no copy, delete it, " +
				"sync that project again, and add its local servers anew")
	}
	record.Everywhere = read.Everywhere
	maps.Copy(record.Switches, read.Switches)
	// Undoing the command that added a server, after a later one has changed it, leaves only the change.
	for name, local := range read.Local {
		if namesServer(local.Entry) {
			record.Local[name] = local
		}
	}
	for name, team := range read.Team {
		if !namesServer(team.Entry) {
			team.Entry = nil
		}
		record.Team[name] = team
	}
	return record, nil
}

func namesServer(raw json.RawMessage) bool {
	server := entryOf("", raw).Server()
	return server.Command != "" || server.URL != ""
}

func entryOf(name string, raw json.RawMessage) config.Entry {
	return config.Entry{Name: name, Member: config.Member{Value: gjson.ParseBytes(raw)}}
}

// Encode returns the content of the record's file.
func (r Record) Encode() []byte {
	r.Version = recordVersion
	r.Team = maps.Clone(r.Team)
	maps.DeleteFunc(r.Team, func(_ string, team TeamServer) bool {
		return !team.IsSynced() && len(team.Accepted)+len(team.Copies) == 0 && team.Overrides.IsZero()
	})
	data, _ := jsontext.Indented(r) // Each raw part of it has been parsed as JSON.
	return data
}

package store

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"clinectl/config"
	"clinectl/platform"
)

// Sighting is an entry as the history last has it in a settings file.
type Sighting struct {
	config.Entry
	Time time.Time
	key  string // tells it from every other sighting
}

// forgotten is forgotten.json in the history's folder: the sightings whose end the person has accepted.
type forgotten struct {
	Version   int      `json:"version"`
	Sightings []string `json:"sightings"`
}

func (s Store) forgottenPath() string { return filepath.Join(s.historyDir(), "forgotten.json") }

// LastSeen returns, by settings file, the entries that clinectl has seen there and has not itself removed.
// A record that cannot be read, or is too large to read in passing, holds none.
func (s Store) LastSeen() map[string][]Sighting {
	const largestRead = 16 << 20
	var accepted forgotten
	data, _ := platform.ReadFile(s.forgottenPath())
	_ = json.Unmarshal(data, &accepted) // at worst the person is asked again
	seen := map[string][]Sighting{}
	decided := map[[2]string]bool{}
	ids, _ := s.recordIDs()
	for _, id := range ids {
		if info, err := os.Stat(s.recordPath(id)); err != nil || info.Size() > largestRead {
			continue
		}
		record, _ := s.readRecord(id)
		for _, st := range slices.Backward(record.Steps) {
			for _, entry := range st.entries(st.After) {
				key := fmt.Sprintf("%d %d %s %s", id, record.Time.Unix(), st.Path, entry.Name)
				if !decided[[2]string{st.Path, entry.Name}] && !slices.Contains(accepted.Sightings, key) {
					seen[st.Path] = append(seen[st.Path], Sighting{Entry: entry, Time: record.Time, key: key})
				}
				decided[[2]string{st.Path, entry.Name}] = true
			}
			for _, entry := range st.entries(st.Before) {
				decided[[2]string{st.Path, entry.Name}] = true
			}
		}
	}
	return seen
}

// entries returns the servers in one side of a step of a settings file.
func (st step) entries(side Tree) []config.Entry {
	if st.Kind != kindSettings {
		return nil
	}
	doc, err := config.Parse(side["."].Data)
	if err != nil {
		return nil
	}
	return doc.Entries
}

// Forget has LastSeen leave these out. It is no step of the history.
func (s Store) Forget(ctx context.Context, sightings []Sighting) error {
	if len(sightings) == 0 {
		return nil
	}
	_, err := s.Apply(ctx, "", EditSecret(s.forgottenPath(), func(old []byte) ([]byte, error) {
		accepted := forgotten{Version: 1}
		_ = json.Unmarshal(old, &accepted) // a damaged one starts afresh
		for _, seen := range sightings {
			accepted.Sightings = append(accepted.Sightings, seen.key)
		}
		return json.Marshal(accepted)
	}))
	return err
}

// forgetUndone keeps the servers that an undo took away from counting as lost: later records still hold them.
func (s Store) forgetUndone(ctx context.Context, undone recordFile) error {
	var gone []Sighting
	seen := s.LastSeen()
	for _, st := range undone.Steps {
		added := map[string]bool{}
		for _, entry := range st.entries(st.After) {
			added[entry.Name] = true
		}
		for _, entry := range st.entries(st.Before) {
			delete(added, entry.Name)
		}
		gone = append(gone, slices.DeleteFunc(slices.Clone(seen[st.Path]), func(one Sighting) bool { return !added[one.Name] })...)
	}
	return s.Forget(ctx, gone)
}

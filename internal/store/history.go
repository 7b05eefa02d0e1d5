package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"clinectl/internal/diag"
)

// The history keeps the newest records within both bounds, and always the last one.
const (
	maxRecords     = 100
	maxHistorySize = 64 << 20
	historyVersion = 1
)

// Record is one command in the history.
type Record struct {
	ID      int       `json:"id"`
	Time    time.Time `json:"time"`
	Command string    `json:"command"`
	Changes []Result  `json:"changes"`
}

// recordFile is a record as stored, in history/ID.json.
type recordFile struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Command string    `json:"command"`
	Steps   []step    `json:"steps"`

	id int
}

func (r recordFile) summary() Record {
	return Record{ID: r.id, Time: r.Time, Command: r.Command, Changes: results(r.Steps, func(step) string { return "" })}
}

func (s Store) historyDir() string { return filepath.Join(s.Dir, "history") }

func (s Store) recordPath(id int) string {
	return filepath.Join(s.historyDir(), fmt.Sprintf("%06d.json", id))
}

// recordIDs returns the ids in the history, newest first.
func (s Store) recordIDs() ([]int, error) {
	entries, err := os.ReadDir(s.historyDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, ReadError(s.historyDir(), err)
	}
	var ids []int
	for _, entry := range entries {
		if id, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".json")); err == nil {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b int) int { return b - a })
	return ids, nil
}

func (s Store) readRecord(id int) (recordFile, error) {
	record, path := recordFile{id: id}, s.recordPath(id)
	data, err := os.ReadFile(path)
	if err != nil {
		return record, ReadError(path, err)
	}
	if err := json.Unmarshal(data, &record); err != nil {
		return record, diag.Fail("the history record %s is damaged: %w", path, err).WithHint("delete that file to reach the older records")
	}
	if record.Version != historyVersion {
		return record, diag.Fail("the history record %s has format version %d, and this clinectl reads %d", path, record.Version, historyVersion).
			WithHint("upgrade clinectl")
	}
	return record, nil
}

// addRecord stores the steps that undo may take back. Its id is 0 if there are none.
func (s Store) addRecord(command string, steps []step) (recordFile, error) {
	record := recordFile{Version: historyVersion, Time: time.Now().UTC().Truncate(time.Second), Command: command, Steps: recordable(steps)}
	if len(record.Steps) == 0 {
		return record, nil
	}
	if err := os.MkdirAll(s.historyDir(), 0o700); err != nil {
		return record, err
	}
	older, err := s.recordIDs()
	if err != nil {
		return record, err
	}
	record.id = 1
	if len(older) > 0 {
		record.id += older[0]
	}
	size, err := s.writeRecord(record)
	if err == nil {
		s.trim(older, int64(size))
	}
	return record, err
}

func recordable(steps []step) []step {
	return slices.DeleteFunc(slices.Clone(steps), func(st step) bool { return st.Kind == kindSecret })
}

func (s Store) writeRecord(record recordFile) (size int, err error) {
	data, err := json.Marshal(record)
	if err != nil {
		return 0, err
	}
	return len(data), replaceFile(s.recordPath(record.id), Node{Mode: 0o600, Data: data}, false)
}

// shortenRecord makes a record hold only the steps that were made. If that fails, undo skips the others anyway.
func (s Store) shortenRecord(record recordFile, done []step) {
	if record.Steps = recordable(done); len(record.Steps) == 0 {
		_ = os.Remove(s.recordPath(record.id))
		return
	}
	_, _ = s.writeRecord(record)
}

func (s Store) trim(older []int, size int64) {
	for i, id := range older {
		if info, err := os.Stat(s.recordPath(id)); err == nil {
			size += info.Size()
		}
		if i+1 >= maxRecords || size > maxHistorySize {
			_ = os.Remove(s.recordPath(id)) // the next command tries again
		}
	}
}

// History returns the recorded commands, newest first.
func (s Store) History() ([]Record, error) {
	ids, err := s.recordIDs()
	records := make([]Record, len(ids))
	for i, id := range ids {
		record, err := s.readRecord(id)
		if err != nil {
			return nil, err
		}
		records[i] = record.summary()
	}
	return records, err
}

// Copies yields the recorded contents of a file, newest first, each with its command.
func (s Store) Copies(path string) iter.Seq2[Record, []byte] {
	return func(yield func(Record, []byte) bool) {
		ids, _ := s.recordIDs() // a history that cannot be read holds no copy to offer
		for _, id := range ids {
			record, _ := s.readRecord(id)
			for _, st := range record.Steps {
				for _, version := range []Tree{st.After, st.Before} {
					if st.Path == path && version != nil && !yield(record.summary(), version["."].Data) {
						return
					}
				}
			}
		}
	}
}

// CountHistory returns how many records there are, readable or not.
func (s Store) CountHistory() (int, error) {
	ids, err := s.recordIDs()
	return len(ids), err
}

// ClearHistory deletes every record, and with them the old copies of people's files.
func (s Store) ClearHistory() error {
	if err := os.RemoveAll(s.historyDir()); err != nil {
		return s.stateError(err)
	}
	return nil
}

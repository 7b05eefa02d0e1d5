package store

import (
	"context"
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
	"clinectl/internal/fileversion"
	"clinectl/platform"
)

// The history keeps the newest maxRecords. The large ones among them share maxLargeSize, so that
// one removal of a big folder neither pushes the others out nor is pushed out by them.
const (
	maxRecords     = 100
	largeRecord    = 1 << 20
	maxLargeSize   = 512 << 20
	historyVersion = 1
	maskedVersion  = 2 // of a record whose files have gaps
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
	Undoes  int       `json:"undoes,omitempty"` // in the journal of an undo: the record that it takes back
	// Unrecorded is set in the journal of a change that is to stay out of the history.
	Unrecorded bool `json:"unrecorded,omitempty"`

	id int
}

func (r recordFile) summary() Record {
	return Record{ID: r.id, Time: r.Time, Command: r.Command, Changes: results(r.Steps, noDiff)}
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

var errDamaged = errors.New("is damaged")

func (s Store) readRecord(id int) (recordFile, error) {
	record, err := readRecordFile(s.recordPath(id))
	record.id = id
	return s.restored(record), err
}

func readRecordFile(path string) (record recordFile, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return record, ReadError(path, err)
	}
	if err := fileversion.Check("the history record "+path, data, maskedVersion); err != nil {
		return record, err
	}
	err = json.Unmarshal(data, &record)
	if err == nil && record.Version < historyVersion {
		err = errors.New("it has no version")
	}
	if err != nil {
		return record, diag.Fail("the history record %s %w: %w", path, errDamaged, err).
			WithHint("delete that file to reach the older records")
	}
	for _, st := range record.Steps {
		if !st.Before["."].hasValidGaps() || !st.After["."].hasValidGaps() {
			return recordFile{}, diag.Fail("the history record %s %w", path, errDamaged).
				WithHint("delete that file to reach the older records")
		}
	}
	return record, nil
}

// addRecord moves a finished record's file into the history.
func (s Store) addRecord(path string) error {
	ids, err := s.recordIDs()
	if err != nil {
		return err
	}
	id := 1
	if len(ids) > 0 {
		id += ids[0]
	}
	if err := rename(path, s.recordPath(id)); err != nil {
		return err
	}
	s.trim(append([]int{id}, ids...))
	return nil
}

// trim drops the records that are over the bounds. The newest large one stays, whatever its size.
func (s Store) trim(newestFirst []int) {
	var largeSize int64
	for i, id := range newestFirst {
		overSize := false
		if info, err := os.Stat(s.recordPath(id)); err == nil && info.Size() > largeRecord {
			overSize = largeSize > 0 && largeSize+info.Size() > maxLargeSize
			largeSize += info.Size()
		}
		if i >= maxRecords || overSize {
			_ = os.Remove(s.recordPath(id)) // the next command tries again
		}
	}
}

// History returns the recorded commands, newest first.
func (s Store) History() ([]Record, error) {
	ids, err := s.recordIDs()
	records := make([]Record, len(ids))
	for i, id := range ids {
		record, err := readRecordFile(s.recordPath(id)) // a summary needs no credential
		if err != nil {
			return nil, err
		}
		record.id = id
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

func (s Store) clearHistory(ctx context.Context) error {
	if !platform.Exists(s.historyDir()) {
		return nil
	}
	unlock, err := s.lockOwn(ctx) // a running command keeps its journal in this folder
	if err != nil {
		return err
	}
	defer unlock()
	if err := os.RemoveAll(s.historyDir()); err != nil {
		return s.stateError(err)
	}
	return nil
}

package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// ending says how a killed command was dealt with.
type ending int

const (
	notKilled ending = iota
	finished         // it had made every change, and now counts as done
	reversed         // it had not, and what it had made is taken back
	partial          // later edits are in the way, so some of its changes stay
)

// Recovery is what Recover did.
type Recovery struct {
	ending  ending
	Command string
	WasUndo bool     // the killed command was the undo of Command
	Changes []Result // what was taken back, by the recovery or by the killed undo
}

// String says what became of the killed command, and is empty if there was none.
func (r Recovery) String() string {
	killed := "the last command"
	if r.WasUndo {
		killed = "an undo"
	}
	switch r.ending {
	case finished:
		return killed + " was killed after it had made its changes: " + r.Command
	case reversed:
		return killed + " was killed partway, and has been taken back: " + r.Command
	case partial:
		return killed + " was killed partway, and files have been edited since, so some of its changes stay: " + r.Command
	}
	return ""
}

// Reverted reports whether files that a killed command had changed have been changed back.
func (r Recovery) Reverted() bool { return r.ending == reversed && len(r.Changes) > 0 }

func (r Recovery) tookBack() bool {
	return r.ending == reversed && !r.WasUndo || r.ending == finished && r.WasUndo
}

// Recover finishes or reverses a command that was killed while it wrote, and clears what it left.
// It does not wait for one that is still running.
func (s Store) Recover(ctx context.Context) (Recovery, error) {
	if _, found := s.findJournal(); !found {
		return Recovery{}, nil
	}
	unlock, busy, err := s.tryLockOwn()
	if err != nil || busy != "" {
		return Recovery{}, err
	}
	defer unlock()
	return s.recoverLocked(ctx)
}

func (s Store) findJournal() (j journal, found bool) {
	j.store = s
	entries, _ := os.ReadDir(s.historyDir()) // without the folder there is none
	for _, entry := range slices.Backward(entries) {
		if _, err := fmt.Sscanf(entry.Name(), journalName, &j.onDisk); err == nil && j.onDisk >= 0 &&
			filepath.Base(j.path()) == entry.Name() {
			return j, true
		}
	}
	return j, false
}

func (s Store) recoverLocked(ctx context.Context) (Recovery, error) {
	j, found := s.findJournal()
	if !found {
		return Recovery{}, nil
	}
	var err error
	j.recordFile, err = readRecordFile(j.path())
	if errors.Is(err, errDamaged) {
		return Recovery{}, remove(j.path()) // a power cut can do that, and leaves nothing to go by
	} else if err != nil {
		return Recovery{}, err
	}
	wasMasked := j.Version == maskedVersion
	if wasMasked && s.Masker == nil { // only a store that can fill the gaps may write these files
		return Recovery{}, nil
	}
	j.recordFile = s.restored(j.recordFile)
	var settings []string
	for _, st := range j.Steps {
		if st.Kind == kindSettings && exists(filepath.Dir(st.Path)) {
			settings = append(settings, st.Path)
		}
	}
	unlock, err := s.lockSettings(ctx, settings)
	if err != nil {
		return Recovery{}, err
	}
	defer j.pruneEmptyParents() // after the unlock: Cline's lock lies in those folders
	defer unlock()
	s.sweep(j.paths())
	recovery := j.finishOrReverse()
	if err := j.close(); err != nil {
		return Recovery{}, s.stateError(err)
	}
	if wasMasked { // the kill may have come before the older records were masked
		return recovery, s.maskHistory()
	}
	return recovery, nil
}

func (j *journal) finishOrReverse() Recovery {
	j.made = min(j.onDisk, len(j.Steps))
	if j.made < len(j.Steps) && j.Steps[j.made].isMade() {
		j.made++
	}
	recovery := Recovery{ending: finished, Command: j.Command, WasUndo: j.Undoes != 0, Changes: results(j.Steps, noDiff)}
	if j.made == len(j.Steps) {
		return recovery
	}
	j.reverse()
	recovery.ending = reversed
	recovery.Changes = results(j.reversed, noDiff)
	if j.made > 0 {
		recovery.ending = partial
	}
	return recovery
}

// isMade looks at the disk to tell whether the kill came before the step or after it.
func (st step) isMade() bool {
	if st.Kind == kindMove {
		return isListed(st.To) && !isListed(st.Path)
	}
	now, err := read(st.Path, st.Kind)
	return err == nil && now.sameContent(st.After) && !now.equal(st.Before)
}

// isListed is exists that heeds letter case on every file system.
func isListed(path string) bool {
	entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that is not there lists nothing
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == filepath.Base(path) })
}

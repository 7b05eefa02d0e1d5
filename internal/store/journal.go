package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// journal is the record of the command that is writing now. It lies in the history's folder as
// pending-N.json, where N counts the steps that are known to be made, and joins the history when all
// are. If the next command finds it there, its writer was killed.
type journal struct {
	recordFile
	store    Store
	made     int
	onDisk   int    // the N in its file's name
	reversed []step // what took steps back
}

const journalName = "pending-%d.json"

func (j *journal) path() string {
	return filepath.Join(j.store.historyDir(), fmt.Sprintf(journalName, j.onDisk))
}

func (j *journal) write() error {
	record, _ := j.store.masked(j.recordFile)
	return writeRecordFile(j.path(), record)
}

// mark notes that the steps before index are made, and that the one at index may be.
func (j *journal) mark(index int) error {
	if index == j.onDisk {
		return nil
	}
	next := journal{store: j.store, onDisk: index}
	err := rename(j.path(), next.path())
	if err == nil {
		j.onDisk = index
	}
	return err
}

func (j *journal) paths() []string {
	paths := make([]string, len(j.Steps))
	for i, st := range j.Steps {
		paths[i] = st.Path
	}
	return paths
}

// run makes the steps. If one fails, it takes the earlier ones back.
func (j *journal) run() error {
	j.store.sweep(j.paths())
	if only := j.Steps[0]; len(j.Steps) == 1 && only.Kind == kindSecret {
		// One rename needs no journal, and this one's would be a second copy of the secrets.
		if err := only.commit(); err != nil {
			return writeError(only, err, nil)
		}
		return nil
	}
	j.Version = historyVersion
	j.Time = time.Now().UTC().Truncate(time.Second)
	err := os.MkdirAll(j.store.historyDir(), 0o700)
	if err == nil {
		err = j.write()
	}
	if err != nil {
		return j.store.stateError(err)
	}
	for i, st := range j.Steps {
		if err = j.mark(i); err == nil {
			err = st.commit()
		}
		if err != nil {
			j.reverse()
			_ = j.close() // the next command tries again
			return writeError(st, err, j.Steps[:j.made])
		}
		j.made++
	}
	_ = j.close() // the change is made; the next command enters it in the history
	return nil
}

// reverse takes the steps back, last first, and stops at one that later edits stand in the way of.
func (j *journal) reverse() {
	for ; j.made > 0; j.made-- {
		steps, err := plan([]Change{j.Steps[j.made-1].reverse()})
		if err != nil || j.mark(j.made-1) != nil || len(steps) > 0 && steps[0].commit() != nil {
			return
		}
		j.reversed = append(j.reversed, steps...)
	}
}

// close enters the steps that were made in the history, or for an undo drops the record that it took back.
func (j *journal) close() error {
	if j.Undoes != 0 && j.made == len(j.Steps) {
		if err := j.store.dropRecord(j.Undoes); err != nil {
			return err
		}
	}
	kept := *j
	kept.Steps = slices.DeleteFunc(slices.Clone(j.Steps[:j.made]), func(st step) bool { return st.Kind == kindSecret })
	if j.Undoes != 0 || j.Unrecorded || len(kept.Steps) == 0 {
		return remove(j.path())
	}
	if len(kept.Steps) < len(j.Steps) {
		if err := kept.write(); err != nil {
			return err
		}
	}
	return j.store.addRecord(j.path())
}

// pruneEmptyParents removes the folders that were made for what has been taken back.
func (j *journal) pruneEmptyParents() {
	emptied := slices.Concat(j.Steps[:j.made], j.reversed)
	if j.made < len(j.Steps) {
		begun := j.Steps[j.made]
		emptied = append(emptied, step{Path: begun.reverse().path, PruneUpTo: begun.NewDir})
	}
	for _, st := range slices.Backward(emptied) {
		st.pruneEmptyParents()
	}
}

package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
)

// undo takes a record's steps back, and drops it from the history.
func (s Store) undo(ctx context.Context, record recordFile, changes []Change) ([]Result, error) {
	done, err := s.apply(ctx, recordFile{Command: record.Command, Undoes: record.id}, changes)
	if err == nil && len(done) == 0 { // it was taken back by hand, so there was no journal to drop the record
		err = s.dropRecord(record.id)
	}
	return done, err
}

func (r recordFile) reverse() (changes []Change) {
	for _, st := range slices.Backward(r.Steps) {
		changes = append(changes, st.reverse())
	}
	return changes
}

func (s Store) dropRecord(id int) error {
	if err := remove(s.recordPath(id)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return s.stateError(err)
	}
	return nil
}

func (s Store) findRecord(id int) (recordFile, error) {
	ids, err := s.recordIDs()
	switch {
	case err != nil:
		return recordFile{}, err
	case len(ids) == 0:
		return recordFile{}, diag.Refuse("there is nothing to undo").WithHint("the history holds only changes that clinectl made")
	case id == 0:
		id = ids[0]
	case !slices.Contains(ids, id):
		return recordFile{}, diag.Refuse("the history has no change %d", id).WithHint("see them all with: clinectl history")
	}
	return s.readRecord(id)
}

func (st step) reverse() Change {
	if st.Kind == kindMove {
		return Change{kind: kindMove, path: st.To, moveTo: st.Path, pruneUpTo: st.NewDir}
	}
	return Change{kind: st.Kind, path: st.Path, pruneUpTo: st.NewDir, undoes: &st, editTree: func(current Tree) (Tree, error) {
		reverted, err := st.revert(current)
		if err != nil {
			return nil, diag.Refuse("cannot undo the change to %s: %w; nothing was changed", st.Path, err).
				WithHint("edit it by hand, or undo another change by its number: clinectl history")
		}
		return reverted, nil
	}}
}

// OnConflict gives the change of an undo a second way, for a file whose later edits stand in the way
// of the first. Merge gets the file as it was before the step, after it, and now; nil if missing.
func (c Change) OnConflict(merge func(before, after, now []byte) ([]byte, error)) Change {
	if c.undoes == nil {
		return c
	}
	revert := c.editTree
	before := c.undoes.Before["."]
	after := c.undoes.After["."]
	c.editTree = func(current Tree) (Tree, error) {
		reverted, conflict := revert(current)
		if conflict == nil {
			return reverted, nil
		}
		merged, err := merge(before.Data, after.Data, current["."].Data)
		if err != nil {
			return nil, conflict
		}
		if merged == nil {
			return nil, nil
		}
		return Tree{".": {Mode: cmp.Or(current["."].Mode, before.Mode, after.Mode), Data: merged}}, nil
	}
	return c
}

// revert takes the step out of current, file by file.
func (st step) revert(current Tree) (Tree, error) {
	if current.equal(st.After) {
		return maps.Clone(st.Before), nil
	}
	if st.Kind == kindTree && st.Before == nil && current != nil && !current.sameContent(st.After) {
		return nil, errEditedSince
	}
	reverted := Tree{}
	maps.Copy(reverted, current)
	for _, name := range changedNames(st.Before, st.After) {
		before := st.Before.only(name)
		after := st.After.only(name)
		now := current.only(name)
		node, err := st.revertNode(before, after, now)
		if err != nil && name != "." {
			return nil, fmt.Errorf("%s: %w", name, err)
		} else if err != nil {
			return nil, err
		}
		if delete(reverted, name); node != nil {
			reverted[name] = node["."]
		}
	}
	if len(reverted) == 0 {
		return nil, nil
	}
	return reverted, nil
}

var errEditedSince = errors.New("it has been edited since")

// revertNode works on single nodes, each held as a Tree so that nil can mean "missing".
func (st step) revertNode(before, after, now Tree) (Tree, error) {
	was := before["."]
	became := after["."]
	is := now["."]
	if now != nil && (before == nil || was.Mode == became.Mode) {
		was.Mode = is.Mode // the step left the permissions alone, so undo does too
	}
	var err error
	switch {
	case now.sameContent(after) && before == nil:
		return nil, nil
	case now.sameContent(after):
	case now.sameContent(before):
		return now, nil
	case now == nil || after == nil || !is.Mode.IsRegular():
		return nil, errEditedSince
	case st.Kind == kindSettings || st.Kind == kindState:
		if before == nil {
			was.Data = recordHeader(became.Data)
		}
		was.Data, err = config.Revert(was.Data, became.Data, is.Data)
	case before == nil:
		return nil, errEditedSince
	default:
		was.Data, err = mergeText(was.Data, became.Data, is.Data)
	}
	return Tree{".": was}, err
}

// recordHeader returns a record without its content: the plain top-level fields, such as its version.
func recordHeader(record []byte) []byte {
	var header []byte
	for _, member := range config.Members(gjson.ParseBytes(record)) {
		if member.Value.Type != gjson.JSON {
			header, _ = config.Set(header, nil, config.Setting{Key: member.Key.Str, Raw: member.Value.Raw}) // both are valid JSON
		}
	}
	return header
}

func (t Tree) only(name string) Tree {
	if node, ok := t[name]; ok {
		return Tree{".": node}
	}
	return nil
}

// changedNames returns, sorted, the paths at which two trees differ.
func changedNames(before, after Tree) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return before.only(name).equal(after.only(name)) })
}

func mergeText(before, after, current []byte) ([]byte, error) {
	edits, ok := udiff.Merge(udiff.Lines(string(after), string(before)), udiff.Lines(string(after), string(current)))
	if !ok {
		return nil, errors.New("the same lines have been edited since")
	}
	return udiff.ApplyBytes(after, edits)
}

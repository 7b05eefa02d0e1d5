package store

import (
	"bytes"
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"testing"
)

func removeTree(Tree) (Tree, error) { return nil, nil }

// leaveJournal leaves what a command leaves that is killed after its first made changes.
func (f fixture) leaveJournal(made int, changes ...Change) {
	f.Helper()
	steps, err := plan(changes)
	f.check(err)
	f.check(os.MkdirAll(f.historyDir(), 0o700))
	killed := journal{store: f.Store, onDisk: made, recordFile: recordFile{Version: historyVersion, Command: "killed", Steps: steps}}
	f.check(killed.write())
	for _, st := range steps[:made] {
		f.check(st.commit())
	}
}

func TestUndoAfterAKillTakesBackTheKilledCommandAlone(t *testing.T) {
	f := newFixture(t)
	f.mustApply(EditFile(f.path("earlier"), to("kept")))
	f.write("a", "old")
	f.leaveJournal(1, EditFile(f.path("a"), to("new")), EditFile(f.path("b"), to("new")))
	record, _, err := Command{Store: f.Store}.Undo(t.Context(), 0, asPlanned)
	if err != nil || record.Command != "killed" {
		t.Errorf("undid %q: %v", record.Command, err)
	}
	f.want("a", "old")
	f.want("earlier", "kept")
}

func TestRecoveryKeepsAnEditMadeAfterTheKill(t *testing.T) {
	f := newFixture(t)
	f.write("a", "old\n")
	f.leaveJournal(1, EditFile(f.path("a"), to("new\n")), EditFile(f.path("b"), to("new")))
	f.write("a", "mine\n")
	recovery, err := f.Recover(t.Context())
	if ids, _ := f.recordIDs(); err != nil || recovery.ending != partial || len(ids) != 1 {
		t.Errorf("got %+v and %d records, %v", recovery, len(ids), err)
	}
	f.want("a", "mine\n")
}

func TestADamagedJournalIsDroppedAndALaterOneRespected(t *testing.T) {
	for text, wantError := range map[string]string{"": "", `{"version":1,"ste`: "", `{"version":3,"steps":7}`: "format version 3"} {
		f := newFixture(t)
		f.check(os.MkdirAll(f.historyDir(), 0o700))
		f.check(os.WriteFile((&journal{store: f.Store}).path(), []byte(text), 0o600))
		_, err := f.Apply(t.Context(), "test", EditFile(f.path("a"), to("new")))
		if (err == nil) != (wantError == "") || err != nil && !strings.Contains(err.Error(), wantError) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestALargeRemovalStaysInTheHistoryWithTheRest(t *testing.T) {
	f := newFixture(t)
	large := strings.Repeat("x", 50<<20)
	f.mustApply(EditFile(f.path("first"), to("1")))
	f.write("skill/data", large)
	f.mustApply(EditTree(f.path("skill"), removeTree))
	f.mustApply(EditFile(f.path("last"), to("1")))
	for range 3 {
		f.check(f.undo())
	}
	if tree := f.snapshot(); len(tree) != 3 || !bytes.Equal(tree["skill/data"].Data, []byte(large)) {
		t.Errorf("%d paths are left, and %d bytes of the skill", len(tree), len(tree["skill/data"].Data))
	}
}

func TestLargeRecordsPushOutOnlyEachOther(t *testing.T) {
	f := newFixture(t)
	f.check(os.MkdirAll(f.historyDir(), 0o700))
	for id, size := range []int64{10, maxLargeSize / 2, 10, maxLargeSize / 2, maxLargeSize / 2} {
		f.check(os.WriteFile(f.recordPath(id+1), nil, 0o600))
		f.check(os.Truncate(f.recordPath(id+1), size))
	}
	f.mustApply(EditFile(f.path("a"), to("1")))
	if ids, _ := f.recordIDs(); !slices.Equal(ids, []int{6, 5, 4, 3, 1}) {
		t.Errorf("kept %v", ids)
	}
}

func TestTheNextWriteClearsStraysAndNothingElse(t *testing.T) {
	f := newFixture(t)
	others := []string{"s.json.tmp.123.cline", "s.json.tmp", ".clinectl-notes/mine", "other.json.tmp." + rand.Text()}
	for _, name := range append(others, "s.json.tmp."+rand.Text(), ".clinectl-123/old/locked/file") {
		f.write(name, "token")
	}
	f.check(os.Chmod(f.path(".clinectl-123/old/locked"), 0o500))
	if strays := f.Strays([]string{f.path("s.json")}, nil); len(strays) != 2 {
		t.Errorf("found %v", strays)
	}
	f.mustApply(addServer(f.path("s.json"), "a"))
	if strays := f.Strays([]string{f.path("s.json")}, nil); len(strays) != 0 {
		t.Errorf("left %v", strays)
	}
	for _, name := range others {
		f.want(name, "token")
	}
}

func TestRemovingAFolderWithAReadOnlySubfolderLeavesNoCopy(t *testing.T) {
	f := newFixture(t)
	f.write("skill/locked/file", "token")
	f.check(os.Chmod(f.path("skill/locked"), 0o500))
	f.mustApply(EditTree(f.path("skill"), removeTree))
	if tree := f.snapshot(); len(tree) != 1 {
		t.Errorf("left %v", tree)
	}
}

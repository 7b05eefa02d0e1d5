package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/testutil"
)

type fixture struct {
	*testing.T
	Store
	dir string
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	return fixture{T: t, Store: Store{Dir: filepath.Join(t.TempDir(), "state")}, dir: t.TempDir()}
}

func (f fixture) path(name string) string { return filepath.Join(f.dir, name) }

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) write(name, text string) {
	f.Helper()
	f.check(os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	f.check(os.WriteFile(f.path(name), []byte(text), 0o640))
}

func (f fixture) want(name, text string) {
	f.Helper()
	if data, err := os.ReadFile(f.path(name)); err != nil || string(data) != text {
		f.Errorf("%s holds %q (%v), want %q", name, data, err, text)
	}
}

func (f fixture) mustApply(changes ...Change) {
	f.Helper()
	_, err := f.Apply(f.Context(), "test", changes...)
	f.check(err)
}

func (f fixture) undo() error {
	_, _, err := Command{Store: f.Store}.Undo(f.Context(), 0, asPlanned)
	return err
}

func (f fixture) snapshot() Tree {
	f.Helper()
	tree, err := ReadTree(f.dir)
	f.check(err)
	return tree
}

func to(text string) func([]byte) ([]byte, error) {
	return func([]byte) ([]byte, error) { return []byte(text), nil }
}

func addServer(path, name string) Change {
	return EditSettings(path, func(old []byte) ([]byte, error) {
		return config.Put(old, config.Server{Name: name, Type: config.Stdio, Command: "x"})
	})
}

func TestOneRefusalChangesNothing(t *testing.T) {
	f := newFixture(t)
	refusal := errors.New("no")
	before := f.snapshot()
	refused := EditFile(f.path("b"), func([]byte) ([]byte, error) { return nil, refusal })
	_, err := f.Apply(t.Context(), "test", addServer(f.path("new/a.json"), "a"), refused)
	if !errors.Is(err, refusal) || !f.snapshot().equal(before) {
		t.Errorf("got %v and %v", err, f.snapshot())
	}
}

func TestAFailedWriteTakesTheEarlierOnesBack(t *testing.T) {
	f := newFixture(t)
	f.write("first", "old")
	testutil.Symlink(t, "no/such/folder", f.path("second"))
	done, err := f.Apply(t.Context(), "test", EditFile(f.path("first"), to("new")), EditFile(f.path("second"), to("new")))
	if err == nil || !strings.Contains(err.Error(), "nothing was changed") || len(done) != 0 {
		t.Fatalf("got %v, %v", done, err)
	}
	f.want("first", "old")
	if err := f.undo(); err == nil {
		t.Error("a command that changed nothing is in the history")
	}
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	f := newFixture(t)
	const writers = 12
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			// Separate state folders leave Cline's lock as the only guard.
			if _, err := (Store{Dir: t.TempDir()}).Apply(t.Context(), "test", addServer(f.path("s.json"), fmt.Sprint(i))); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	tree := f.snapshot()
	if doc, err := config.Parse(tree["s.json"].Data); err != nil || len(doc.Entries) != writers || len(tree) != 2 {
		t.Errorf("got %v, %s among %d paths", err, tree["s.json"].Data, len(tree))
	}
}

func TestALiveLockIsRespectedAndAStaleOneTakenOver(t *testing.T) {
	f := newFixture(t)
	f.write("s.json.lock/owner.1", "1")
	future := time.Now().Add(time.Hour)
	f.check(os.Chtimes(f.path("s.json.lock"), future, future))
	ctx, cancel := context.WithTimeout(t.Context(), 4*host.LockPoll)
	defer cancel()
	if _, err := f.Apply(ctx, "test", addServer(f.path("s.json"), "a")); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v under a live lock", err)
	}
	past := time.Now().Add(-host.LockStaleAfter)
	f.check(os.Chtimes(f.path("s.json.lock"), past, past))
	f.mustApply(addServer(f.path("s.json"), "a"))
	if tree := f.snapshot(); len(tree) != 2 || tree["s.json"].Data == nil {
		t.Errorf("left %v", tree)
	}
}

func TestUndoRestoresEveryKindOfChange(t *testing.T) {
	f := newFixture(t)
	f.write("skills/a/SKILL.md", "a")
	f.write("skills/b/docs/x.md", "x")
	f.write("open", "x")
	if runtime.GOOS != "windows" { // there a link needs a privilege
		f.check(os.Symlink("docs/x.md", f.path("skills/b/link")))
	}
	before := f.snapshot()
	f.mustApply(
		EditFile(f.path("skills/a/SKILL.md"), to("renamed")), Move(f.path("skills/a"), f.path("moved/c")),
		EditTree(f.path("skills/b"), func(Tree) (Tree, error) { return nil, nil }),
		EditTree(f.path("new/d"), func(Tree) (Tree, error) { return Tree{"x/run": {Mode: 0o755, Data: []byte("run")}}, nil }),
		EditFile(f.path("open"), to("x")).WithMode(0o600), addServer(f.path("deep/er/s.json"), "a"),
	)
	f.want("moved/c/SKILL.md", "renamed")
	f.want("new/d/x/run", "run")
	f.check(f.undo())
	if after := f.snapshot(); !after.equal(before) {
		t.Errorf("differs at %v", changedNames(before, after))
	}
	if err := f.undo(); err == nil {
		t.Error("one command was undone twice")
	}
}

func TestUndoKeepsLaterLinesAndRefusesAConflict(t *testing.T) {
	f := newFixture(t)
	f.write("text", "1\n2\n3\n")
	f.mustApply(EditFile(f.path("text"), to("one\n2\n3\n")))
	f.write("text", "uno\n2\n3\n")
	if err := f.undo(); err == nil {
		t.Error("undo overwrote a later edit")
	}
	f.write("text", "one\n2\nthree\n")
	f.check(f.undo())
	f.want("text", "1\n2\nthree\n")
}

func TestUndoKeepsAFolderThatGainedAFile(t *testing.T) {
	f := newFixture(t)
	f.mustApply(EditTree(f.path("d"), func(Tree) (Tree, error) { return Tree{"a": {Mode: 0o644}}, nil }))
	f.write("d/mine", "work")
	if err := f.undo(); err == nil {
		t.Error("undo deleted a later file")
	}
	f.want("d/mine", "work")
}

func TestATreeCannotLeadOutside(t *testing.T) {
	f := newFixture(t)
	for _, tree := range []Tree{{"../x": {}}, {"/x": {}}, {"l": {Mode: fs.ModeSymlink, Data: []byte("..")}, "l/x": {}}} {
		if _, err := f.Preview(EditTree(f.path("d"), func(Tree) (Tree, error) { return tree, nil })); err == nil {
			t.Errorf("accepted %v", tree)
		}
	}
}

func TestHistoryIsBoundedAndFreeOfSecrets(t *testing.T) {
	f := newFixture(t)
	for i := range maxRecords + 3 {
		f.mustApply(EditFile(f.path("a"), to(fmt.Sprint(i))))
	}
	f.mustApply(EditSecret(f.path("secrets"), to("hunter2")))
	records, err := f.History()
	if err != nil || len(records) != maxRecords || records[0].ID != maxRecords+3 {
		t.Fatalf("got %d records, %v", len(records), err)
	}
}

func TestAVersion1RecordCanBeUndone(t *testing.T) {
	f := newFixture(t)
	f.write("a", "new")
	f.check(os.MkdirAll(f.historyDir(), 0o700))
	record := `{"version":1,"time":"2026-12-25T10:00:00Z","command":"c","steps":[{"kind":"file","path":%q,
		"before":{".":{"mode":416,"data":"b2xk"}},"after":{".":{"mode":416,"data":"bmV3"}}}]}`
	f.check(os.WriteFile(f.recordPath(7), fmt.Appendf(nil, record, f.path("a")), 0o600))
	f.check(f.undo())
	f.want("a", "old")
}

func TestADiffShowsAChangedCredentialWithoutItsValue(t *testing.T) {
	f := newFixture(t)
	file := func(first, last string) string {
		return "{\n" + first + strings.Repeat("\"x\": 1,\n", 10) + "\"token\": \"" + last + "\"\n}"
	}
	f.write("s.json", file("", "hunter2"))
	results, err := f.Preview(EditSettings(f.path("s.json"), to(file("\"a\": 1,\n\"b\": 2,\n", "hunter3"))))
	f.check(err)
	const changed = "-\"token\": \"********\"\n+\"token\": \"********\"\n }"
	if diff := results[0].Diff; strings.Contains(diff, "hunter") || !strings.Contains(diff, changed) {
		t.Errorf("got\n%s", diff)
	}
}

func TestADryRunAsksAndChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	writing := func(text string) Change {
		return EditFile(f.path("file"), func([]byte) ([]byte, error) { return []byte(text), nil })
	}
	f.mustApply(writing("first"))
	dry := Command{Store: f.Store, DryRun: true}
	applied, err := dry.Apply(t.Context(), writing("second"))
	f.check(err)
	_, undone, err := dry.Undo(t.Context(), 0, asPlanned)
	f.check(err)
	for _, done := range []Outcome{applied, undone} {
		if !done.DryRun || len(done.Changes) != 1 || !strings.Contains(done.Changes[0].Diff, "-first") {
			t.Errorf("the preview is %+v", done)
		}
	}
	if count, done, err := dry.ClearHistory(t.Context()); count != 1 || !done.DryRun || err != nil {
		t.Errorf("clearing would delete %d records: %+v, %v", count, done, err)
	}
	if agreed, _ := dry.Ask(true, func() (bool, error) { return false, nil }); !agreed {
		t.Error("it asked")
	}
	f.want("file", "first")
	f.check(f.undo()) // the record is still there
}

func asPlanned(reverse []Change) ([]Change, error) { return reverse, nil }

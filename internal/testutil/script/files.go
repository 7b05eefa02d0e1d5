package script

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"clinectl/internal/store"
)

// replaceInFile edits a file as another program would.
func replaceInFile(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 3 {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %s", args[0], args[1])
	}
	text = strings.ReplaceAll(text, args[1], args[2])
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}

// homeFiles are the files and folders below a script's home folder, by their paths from there.
type homeFiles store.Tree

func readHome(ts *testscript.TestScript) homeFiles {
	files, err := store.ReadTree(ts.Getenv("HOME"))
	ts.Check(err)
	return homeFiles(files)
}

func (f homeFiles) without(isLeftOut func(name string) bool) homeFiles {
	kept := maps.Clone(f)
	maps.DeleteFunc(kept, func(name string, _ store.Node) bool { return isLeftOut(name) })
	return kept
}

// changedFiles names the files that differ in content or mode, or that only one side has.
func changedFiles(a, b homeFiles) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	var names []string
	for name, node := range all {
		isSame := a[name].Mode == b[name].Mode && bytes.Equal(a[name].Data, b[name].Data)
		if !isSame && !node.Mode.IsDir() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

package script

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"clinectl/internal/testutil"
)

// The folder and the remote server with which the states in testdata/release were recorded.
const (
	recordedRoot   = "/pinned-root"
	recordedOrigin = "http://127.0.0.1:39017"
)

// unpackReleasedState lays testdata/release/COMMIT.txtar out as if that release had written it in
// $WORK, with its remote server at $ORIGIN.
//
// A release names some files and records by the SHA-256 of a text that holds a path. The archive's
// first file lists those texts, quoted, so that their digests can move with the path.
func unpackReleasedState(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: released-state COMMIT")
	}
	archive, err := txtar.ParseFile(testutil.InCheckout("testdata/release", args[0]+".txtar"))
	ts.Check(err)
	work := ts.Getenv("WORK")
	move := newMover(ts, string(archive.Files[0].Data))
	for _, file := range archive.Files[1:] {
		name, octal, _ := strings.Cut(file.Name, " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		ts.Check(err)
		text := moveStoredFiles(ts, move, move.Replace(string(file.Data)))
		path := filepath.Join(work, move.Replace(name))
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
		ts.Check(os.WriteFile(path, []byte(text), fs.FileMode(mode)))
	}

	// The release was installed in bin. An upgrade puts today's program at the same path.
	self, err := os.Executable()
	ts.Check(err)
	bin := filepath.Join(work, "bin")
	ts.Check(os.Mkdir(bin, 0o755))
	ts.Check(os.Symlink(self, filepath.Join(bin, "clinectl")))
}

// newMover replaces the recorded folder and server, and the digests of the quoted texts.
// A text may hold the digest of an earlier one.
func newMover(ts *testscript.TestScript, quotedTexts string) *strings.Replacer {
	pairs := []string{recordedRoot, ts.Getenv("WORK"), recordedOrigin, ts.Getenv("ORIGIN")}
	for line := range strings.Lines(quotedTexts) {
		recorded, err := strconv.Unquote(strings.TrimSpace(line))
		ts.Check(err)
		moved := strings.NewReplacer(pairs...).Replace(recorded)
		for _, length := range []int{64, 32, 8} {
			pairs = append(pairs, digest(recorded)[:length], digest(moved)[:length])
		}
	}
	return strings.NewReplacer(pairs...)
}

func digest(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// moveStoredFiles applies move to the whole files that a history record holds in base64.
func moveStoredFiles(ts *testscript.TestScript, move *strings.Replacer, record string) string {
	storedFile := regexp.MustCompile(`"data":"([^"]*)"`)
	return storedFile.ReplaceAllStringFunc(record, func(member string) string {
		data, err := base64.StdEncoding.DecodeString(storedFile.FindStringSubmatch(member)[1])
		ts.Check(err)
		moved := move.Replace(string(data))
		return fmt.Sprintf(`"data":%q`, base64.StdEncoding.EncodeToString([]byte(moved)))
	})
}

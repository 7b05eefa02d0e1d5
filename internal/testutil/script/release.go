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

// unpackReleasedState lays testdata/release/state.txtar out as if the release had written it in $WORK.
func unpackReleasedState(ts *testscript.TestScript, _ bool, _ []string) {
	archive, err := txtar.ParseFile(testutil.InCheckout("testdata/release/state.txtar"))
	ts.Check(err)
	work := ts.Getenv("WORK")
	move := movePaths("/pinned-root", work)
	storedFile := regexp.MustCompile(`"data":"[^"]*"`) // the history holds whole files, in base64
	for _, file := range archive.Files {
		name, octal, _ := strings.Cut(file.Name, " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		ts.Check(err)
		text := storedFile.ReplaceAllStringFunc(move.Replace(string(file.Data)), func(member string) string {
			data, err := base64.StdEncoding.DecodeString(strings.Split(member, `"`)[3])
			ts.Check(err)
			return fmt.Sprintf(`"data":%q`, base64.StdEncoding.EncodeToString([]byte(move.Replace(string(data)))))
		})
		path := filepath.Join(work, move.Replace(name))
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
		ts.Check(os.WriteFile(path, []byte(text), fs.FileMode(mode)))
	}

	// The wrapped entry names the program by this path.
	self, err := os.Executable()
	ts.Check(err)
	ts.Check(os.Mkdir(filepath.Join(work, "bin"), 0o755))
	ts.Check(os.Symlink(self, filepath.Join(work, "bin", "clinectl")))
}

// movePaths replaces a folder's path, and the two digests that the release made of texts that hold it.
func movePaths(from, to string) *strings.Replacer {
	digest := func(format, root string) string {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, format, root)))
	}
	const project, launch = "%s/app", `{"type":"stdio","command":"fakemcp","cwd":"%s/app"}`
	return strings.NewReplacer(from, to, digest(project, from)[:32], digest(project, to)[:32], digest(launch, from), digest(launch, to))
}

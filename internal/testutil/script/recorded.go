package script

import (
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// The history holds its copies of files in base64.
var encodedFile = regexp.MustCompile(`"data":"([^"]*)"`)

// assertRecorded demands that one of clinectl's records holds a text. The secret store is left out.
func assertRecorded(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) != 1 {
		ts.Fatalf("usage: [!] recorded TEXT")
	}
	var holders []string
	err := filepath.WalkDir(ts.Getenv("HOME"), func(path string, entry fs.DirEntry, err error) error {
		inStateFolder := strings.Contains(filepath.ToSlash(path), "/clinectl/")
		if err != nil || entry.IsDir() || !inStateFolder || entry.Name() == "secrets.json" {
			return err
		}
		data, err := os.ReadFile(path)
		if strings.Contains(decodeFiles(string(data)), args[0]) {
			holders = append(holders, path)
		}
		return err
	})
	ts.Check(err)
	if neg && len(holders) > 0 {
		ts.Fatalf("%q is in %s", args[0], strings.Join(holders, ", "))
	}
	if !neg && len(holders) == 0 {
		ts.Fatalf("%q is in no record", args[0])
	}
}

func decodeFiles(record string) string {
	return encodedFile.ReplaceAllStringFunc(record, func(field string) string {
		data, err := base64.StdEncoding.DecodeString(encodedFile.FindStringSubmatch(field)[1])
		if err != nil {
			return field
		}
		return string(data)
	})
}

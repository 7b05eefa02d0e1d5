package store

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// CheckAppend says why a file could not be added to, or created with its folders. It writes nothing.
func CheckAppend(path string) error {
	for at := path; ; at = filepath.Dir(at) {
		info, err := os.Stat(at)
		switch {
		case err == nil && at == path && info.IsDir():
			return errors.New("it is a folder")
		case err == nil && at != path && !info.IsDir():
			return errors.New(at + " is not a folder")
		case err == nil && at != path && runtime.GOOS == "windows": // there, a folder's read-only mark stops nothing
			return nil
		case err == nil:
			return canWrite(at)
		case filepath.Dir(at) == at:
			return err
		}
	}
}

// Package fileversion checks the version that each of clinectl's own JSON files gives for its format.
package fileversion

import (
	"errors"

	"github.com/tidwall/gjson"

	"clinectl/internal/bom"
	"clinectl/internal/diag"
)

// ErrNewer is the cause of the error for a record that this clinectl is too old to read.
var ErrNewer = errors.New("a newer clinectl wrote it")

// Check refuses a record whose format is newer than the one that this clinectl knows. Call it
// before decoding: a newer format may hold anything, and must not be mistaken for a damaged file.
// The error calls the record by name, which is usually its path.
func Check(name string, data []byte, known int) error {
	found := gjson.GetBytes(bom.Trim(data), "version")
	if found.Type != gjson.Number || found.Num <= float64(known) {
		return nil
	}
	const message = "%s has format version %s, and this clinectl reads version %d: %w"
	return diag.Fail(message, name, found.Raw, known, ErrNewer).WithHint("upgrade clinectl")
}

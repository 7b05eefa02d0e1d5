package fileversion_test

import (
	"errors"
	"testing"

	"clinectl/internal/fileversion"
)

func TestOnlyAHigherVersionCountsAsNewer(t *testing.T) {
	for text, wantNewer := range map[string]bool{
		`{"version": 2}`:                  false,
		`{"version": 1}`:                  false,
		`{"version": 3, "skills": 7}`:     true,
		"\ufeff{\"version\": 3}":          true,
		`{"version": 1e99}`:               true,
		`{"version": "3"}`:                false,
		`{"inner": {"version": 3}}`:       false,
		`{"note": "\"version\": 3", "ver`: false,
		``:                                false,
	} {
		err := fileversion.Check("state.json", []byte(text), 2)
		if errors.Is(err, fileversion.ErrNewer) != wantNewer {
			t.Errorf("%q: got %v, want newer: %v", text, err, wantNewer)
		}
	}
}

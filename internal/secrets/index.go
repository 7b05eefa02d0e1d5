package secrets

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"clinectl/internal/bom"
	"clinectl/internal/diag"
	"clinectl/internal/fileversion"
	"clinectl/internal/store"
	"clinectl/platform"
)

const indexVersion = 1

// index is the stored format of the values, by id. It lists those in a keychain too, because a
// keychain cannot be listed.
type index struct {
	Version int               `json:"version"`
	Bus     string            `json:"bus,omitempty"` // where the keychain last answered
	Secrets map[string]record `json:"secrets"`
}

type record struct {
	Backend Backend `json:"store"`
	Value   string  `json:"value,omitempty"` // for File only
	Item    string  `json:"item,omitempty"`  // its name in the keychain, where that is not its own
	Ended   string  `json:"ended,omitempty"` // for a login: why it no longer works

	Since    int64  `json:"since,omitempty"`    // when it was stored, in Unix seconds
	Replaces string `json:"replaces,omitempty"` // the id of the earlier value, which undo may want back
}

func (x index) has(id string) bool { return x.Secrets[id].Backend != "" }

// item returns a value's name in the keychain. That of Windows ignores case, so when the values
// github and GitHub move there from the file, they need different names.
func (x index) item(id string) string {
	known := x.Secrets[id]
	if known.Backend != File {
		return cmp.Or(known.Item, id)
	}
	for other := range x.Secrets {
		if other != id && strings.EqualFold(other, id) {
			return fmt.Sprintf("%s#%x", id, id)
		}
	}
	return id
}

// Path returns the file that names the secrets, and holds the values that no keychain does.
func (s Store) Path() string { return filepath.Join(s.Env.StateDir(), "secrets.json") }

func (s Store) readIndex() (index, error) {
	data, err := platform.ReadFile(s.Path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return index{}, store.ReadError(s.Path(), err)
	}
	return s.parseIndex(data)
}

func (s Store) parseIndex(data []byte) (index, error) {
	if err := fileversion.Check(s.Path(), data, indexVersion); err != nil {
		return index{}, err
	}
	parsed := index{Version: indexVersion}
	data = bytes.TrimSpace(bom.Trim(data))
	// The decoder's own message can quote the file.
	if len(data) > 0 && (json.Unmarshal(data, &parsed) != nil || parsed.Version != indexVersion) {
		return index{}, diag.Fail("cannot read %s: it is not the UTF-8 JSON that clinectl wrote", s.Path()).
			WithHint("repair it, or move it away and set each secret again with: clinectl secret set NAME")
	}
	for name, stored := range parsed.Secrets {
		if stored.Backend != Keychain && stored.Backend != File {
			return index{}, diag.Fail(`cannot read %s: the "store" of %q is neither keychain nor file`, s.Path(), name).
				WithHint("correct it, or delete that secret's lines")
		}
	}
	if parsed.Secrets == nil {
		parsed.Secrets = map[string]record{}
	}
	return parsed, nil
}

func (s Store) editIndex(ctx context.Context, edit func(*index)) error {
	change := store.EditSecret(s.Path(), func(old []byte) ([]byte, error) {
		parsed, err := s.parseIndex(old)
		if err != nil {
			return nil, err
		}
		edit(&parsed)
		data, err := json.MarshalIndent(parsed, "", "  ")
		return append(data, '\n'), err
	})
	return s.write(ctx, change.WithMode(0o600))
}

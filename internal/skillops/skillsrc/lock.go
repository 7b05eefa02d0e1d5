// Package skillsrc installs skills from git repositories and local folders, and pins them in a lock file.
package skillsrc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/bom"
	"clinectl/internal/diag"
	"clinectl/internal/fileversion"
	"clinectl/internal/store"
	"clinectl/platform"
)

const (
	lockName    = "skills.lock.json"
	lockVersion = 1
)

// Pin is one skill's entry in the lock file.
type Pin struct {
	Source string `json:"source"`           // a git URL without credentials, or a local folder
	Ref    string `json:"ref,omitempty"`    // what update follows; the source's default if empty
	Path   string `json:"path"`             // the skill's folder inside the source
	Commit string `json:"commit,omitempty"` // empty for local files that no commit holds
	Fingerprint
}

// String names the source and the version, for people.
func (p Pin) String() string { return describe(p.Source, p.Path, p.Ref, p.Commit) }

func describe(location, folder, ref, commit string) string {
	const shortCommit = 12
	if folder != "." {
		location += " (" + folder + ")"
	}
	if ref != "" && !strings.HasPrefix(commit, ref) {
		location += ", " + ref
	}
	if commit != "" {
		location += " at " + commit[:shortCommit]
	}
	return location
}

// lock is the lock file. Its keys are the names of the skills' folders.
type lock struct {
	Version int            `json:"version"`
	Skills  map[string]Pin `json:"skills"`
}

func (l lock) names() []string { return slices.Sorted(maps.Keys(l.Skills)) }

// lockPath returns the lock file of a folder of skills. It lies beside the folder.
func lockPath(skillsDir string) string { return filepath.Join(filepath.Dir(skillsDir), lockName) }

// Pinned reports whether a lock file pins the skill in this folder. While that file cannot be read
// the answer is yes, so that nothing edits a skill that may be pinned.
func Pinned(skillFolder string) bool {
	folder, err := filepath.Abs(skillFolder)
	if err != nil || filepath.Base(filepath.Dir(folder)) != "skills" {
		return false
	}
	pins, err := readLock(lockPath(filepath.Dir(folder)))
	_, pinned := pins.Skills[filepath.Base(folder)]
	return pinned || err != nil
}

func readLock(path string) (lock, error) {
	data, err := platform.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return lock{}, store.ReadError(path, err)
	}
	return parseLock(path, data)
}

// parseLock takes nil for a missing file.
func parseLock(path string, data []byte) (lock, error) {
	parsed := lock{Version: lockVersion, Skills: map[string]Pin{}}
	if data == nil {
		return parsed, nil
	}
	// Taken for "no pins", a file emptied by accident would make sync remove every skill.
	data = bom.Trim(data)
	if len(bytes.TrimSpace(data)) == 0 {
		return lock{}, damaged(path, data, errors.New("it is empty"))
	}
	if err := fileversion.Check(path, data, lockVersion); err != nil {
		return lock{}, err
	}
	// The decoder below would not notice text after the end of the JSON.
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return lock{}, damaged(path, data, err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // writing the file again would lose them
	if err := decoder.Decode(&parsed); err != nil {
		return lock{}, damaged(path, data, err)
	}
	if parsed.Skills == nil {
		parsed.Skills = map[string]Pin{}
	}
	for _, name := range parsed.names() {
		if err := parsed.Skills[name].check(name); err != nil {
			return lock{}, damaged(path, data, fmt.Errorf("skill %q: %w", name, err))
		}
	}
	return parsed, nil
}

func damaged(path string, data []byte, cause error) error {
	offset := -1
	hint := "correct it, or bring back the committed file with: git checkout -- " + diag.Shell(path)
	if syntax, ok := errors.AsType[*json.SyntaxError](cause); ok {
		offset = int(syntax.Offset) - 1
	} else if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](cause); ok {
		offset = int(mistyped.Offset) - 1
		cause = fmt.Errorf("a JSON %s does not belong here", mistyped.Value)
	}
	if offset >= 0 && bytes.HasPrefix(data[offset:], []byte("<<<<<<<")) {
		cause = errors.New("it holds a merge conflict")
		hint = "keep one entry for each skill, then run: clinectl skill sync"
	}
	if offset >= 0 {
		line, column := diag.NewLines(data).Position(offset)
		path = fmt.Sprintf("%s:%d:%d", path, line, column)
	}
	return diag.Refuse("%s: the lock file cannot be used: %s", path, strings.TrimPrefix(cause.Error(), "json: ")).WithHint("%s", hint)
}

// check holds an entry to what add writes. The file comes with a clone, so none of it is trusted.
func (p Pin) check(name string) error {
	const sha1Digits, sha256Digits = 40, 64
	digest, _ := strings.CutPrefix(p.Hash, hashPrefix)
	switch {
	case !isInside(name) || name == "." || strings.Contains(name, "/"):
		return errors.New("the name must be that of one folder")
	case !isInside(p.Path):
		return errors.New(`"path" must be a folder inside the source`)
	case !isLocal(p.Source) && !isGitURL(p.Source):
		return errors.New(`"source" must be a git URL, or a folder that starts with "/", "./" or "../"`)
	case p.Ref != "" && !isRef(p.Ref):
		return errors.New(`"ref" must be a branch, tag or commit`)
	case !isHex(p.Commit, sha1Digits) && (p.Commit != "" || !isLocal(p.Source)):
		return errors.New(`"commit" must be a full commit id`)
	case digest == p.Hash || !isHex(digest, sha256Digits):
		return errors.New(`"hash" must be "sha256:" and 64 hexadecimal digits`)
	}
	return nil
}

func isHex(text string, digits int) bool {
	return len(text) == digits && strings.Trim(text, "0123456789abcdef") == ""
}

// isInside reports whether a slash-separated path stays in its folder, on every system.
func isInside(path string) bool {
	return fs.ValidPath(path) && filepath.IsLocal(path) && !strings.Contains(path, `\`)
}

// editLock plans a change to the pins. The file is written sorted, so that it merges well.
func editLock(path string, edit func(pins map[string]Pin)) store.Change {
	return store.EditFile(path, func(old []byte) ([]byte, error) {
		parsed, err := parseLock(path, old)
		if err != nil {
			return nil, err
		}
		before := maps.Clone(parsed.Skills)
		edit(parsed.Skills)
		if maps.Equal(before, parsed.Skills) {
			return old, nil
		}
		data, err := json.MarshalIndent(parsed, "", "  ")
		data = append(data, '\n')
		if bytes.Contains(old, []byte("\r\n")) {
			data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
		}
		return data, err
	})
}

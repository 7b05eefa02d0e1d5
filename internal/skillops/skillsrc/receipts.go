package skillsrc

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"

	"clinectl/internal/bom"
	"clinectl/internal/diag"
	"clinectl/internal/fileversion"
	"clinectl/internal/store"
	"clinectl/platform"
)

const receiptsVersion = 1

// receipts is this machine's record of what clinectl put in each folder. After a pull has moved a
// pin, it alone tells an untouched old copy from an edited one.
type receipts struct {
	Version   int                    `json:"version"`
	Installed map[string]Fingerprint `json:"installed"`
}

func (s SkillsDir) receiptsPath() string { return filepath.Join(s.env.StateDir(), "skills.json") }

func (s SkillsDir) readReceipts() (map[string]Fingerprint, error) {
	data, err := platform.ReadFile(s.receiptsPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.ReadError(s.receiptsPath(), err)
	}
	return s.parseReceipts(data)
}

func (s SkillsDir) parseReceipts(data []byte) (map[string]Fingerprint, error) {
	if err := fileversion.Check(s.receiptsPath(), data, receiptsVersion); err != nil {
		return nil, err
	}
	parsed := receipts{Version: receiptsVersion}
	if data != nil && json.Unmarshal(bom.Trim(data), &parsed) != nil || parsed.Version != receiptsVersion {
		return nil, diag.Fail("%s, the record of the installed skills, is damaged", s.receiptsPath()).
			WithHint("delete that file; skills that are out of date then count as edited")
	}
	if parsed.Installed == nil {
		return map[string]Fingerprint{}, nil
	}
	return parsed.Installed, nil
}

func (s SkillsDir) editReceipts(edit func(map[string]Fingerprint)) store.Change {
	return store.EditState(s.receiptsPath(), func(old []byte) ([]byte, error) {
		installed, err := s.parseReceipts(old)
		if err != nil {
			return nil, err
		}
		before := maps.Clone(installed)
		edit(installed)
		if maps.Equal(before, installed) {
			return old, nil
		}
		// A line for each field lets undo take one skill's receipt back among later ones.
		data, err := json.MarshalIndent(receipts{receiptsVersion, installed}, "", "  ")
		return append(data, '\n'), err
	})
}

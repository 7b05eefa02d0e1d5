package store

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"clinectl/internal/redact"
	"clinectl/platform"
)

// Masker keeps credentials out of the history. The history holds each copy of a file with the
// credentials cut out, and undo asks for them again.
type Masker interface {
	// Find returns the credentials in a file, in their order. They do not overlap.
	Find(data []byte) []Credential
	// Restore returns the file with its gaps filled.
	Restore(data []byte, gaps []Gap) []byte
}

// Gap is the place of a credential that was cut out of a file. It is a stored format. Gaps are kept
// beside the text, so that nothing in a file can ask undo for a secret.
type Gap struct {
	At     int    `json:"at"`
	Secret string `json:"secret,omitempty"` // where the value is kept; empty if it is gone for good
	Form   string `json:"form"`             // how the file spelled it
}

// Credential is a credential that is still in a file.
type Credential struct {
	Gap
	Length int
}

// cut takes credentials out of a file that may have gaps already.
func (n Node) cut(found []Credential) Node {
	cut := Node{Mode: n.Mode}
	older := n.Gaps
	copied := 0
	copyUpTo := func(end int) {
		for len(older) > 0 && older[0].At <= end {
			gap := older[0]
			gap.At = len(cut.Data) + max(gap.At-copied, 0)
			cut.Gaps = append(cut.Gaps, gap)
			older = older[1:]
		}
		cut.Data = append(cut.Data, n.Data[copied:end]...)
	}
	for _, credential := range found {
		copyUpTo(credential.At)
		copied = credential.At + credential.Length
		credential.At = len(cut.Data)
		cut.Gaps = append(cut.Gaps, credential.Gap)
	}
	copyUpTo(len(n.Data))
	return cut
}

// hasValidGaps reports whether the gaps lie in the file, in their order.
func (n Node) hasValidGaps() bool {
	last := 0
	for _, gap := range n.Gaps {
		if gap.At < last || gap.At > len(n.Data) {
			return false
		}
		last = gap.At
	}
	return true
}

// mapFiles returns the record with change applied to each copy of a single file.
func (r recordFile) mapFiles(change func(Node) Node) recordFile {
	mapTree := func(tree Tree) Tree {
		if tree == nil {
			return nil
		}
		tree = maps.Clone(tree)
		tree["."] = change(tree["."])
		return tree
	}
	r.Steps = slices.Clone(r.Steps)
	for i, st := range r.Steps {
		if st.Kind != kindTree && st.Kind != kindSecret {
			r.Steps[i].Before = mapTree(st.Before)
			r.Steps[i].After = mapTree(st.After)
		}
	}
	return r
}

// masked returns the record without its credentials, and whether it held any.
func (s Store) masked(record recordFile) (recordFile, bool) {
	if s.Masker == nil {
		return record, false
	}
	changed := false
	record = record.mapFiles(func(node Node) Node {
		found := s.Masker.Find(node.Data)
		if len(found) == 0 {
			return node
		}
		changed = true
		return node.cut(found)
	})
	if changed {
		record.Version = maskedVersion
	}
	for _, credential := range slices.Backward(s.Masker.Find([]byte(record.Command))) {
		changed = true
		rest := record.Command[credential.At+credential.Length:]
		record.Command = record.Command[:credential.At] + redact.Mask + rest
	}
	return record, changed
}

// restored returns the record with its credentials back in place.
func (s Store) restored(record recordFile) recordFile {
	if record.Version != maskedVersion || s.Masker == nil {
		return record
	}
	return record.mapFiles(func(node Node) Node {
		if len(node.Gaps) == 0 {
			return node
		}
		return Node{Mode: node.Mode, Data: s.Masker.Restore(node.Data, node.Gaps)}
	})
}

// MaskHistory cuts the credentials that the Masker now knows out of the older records too.
func (c Command) MaskHistory(ctx context.Context) error {
	s := c.Store
	if c.DryRun || s.Masker == nil || !platform.Exists(s.historyDir()) {
		return nil
	}
	unlock, err := s.lockOwn(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return s.maskHistory()
}

func (s Store) maskHistory() error {
	ids, err := s.recordIDs()
	if err != nil {
		return err
	}
	for _, id := range ids {
		record, err := readRecordFile(s.recordPath(id))
		if err != nil {
			continue // history and undo report it
		}
		if record, changed := s.masked(record); changed {
			if err := writeRecordFile(s.recordPath(id), record); err != nil {
				return s.stateError(err)
			}
		}
	}
	return nil
}

func writeRecordFile(path string, record recordFile) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return replaceFile(path, Node{Mode: 0o600, Data: data}, false)
}

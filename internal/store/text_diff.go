package store

// Diff returns the diff of an edit as Preview would show it, for bytes that are not on disk yet.
func (s Store) Diff(path string, before, after []byte) string {
	file := func(data []byte) Tree {
		if data == nil {
			return nil
		}
		return Tree{".": {Data: data}}
	}
	return step{Kind: kindFile, Path: path, Before: file(before), After: file(after)}.diff(s.Reveal)
}

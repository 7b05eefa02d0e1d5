package store

import (
	"path"
	"strings"
)

// Has reports whether a slash-separated path is a file or a folder of the tree, listed or implied.
func (t Tree) Has(name string) bool {
	name = path.Clean(name)
	for listed := range t {
		if name == "." || strings.HasPrefix(listed+"/", name+"/") {
			return true
		}
	}
	return false
}

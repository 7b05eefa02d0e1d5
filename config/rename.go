package config

import (
	"fmt"

	"github.com/aymanbagabas/go-udiff"
)

// Rename changes an entry's key and no other byte. A name that is not there changes nothing.
func Rename(data []byte, from, to string) ([]byte, error) {
	doc, err := Parse(data)
	if err != nil {
		return nil, err
	}
	if _, found := doc.Lookup(from); !found || from == to {
		return data, nil
	}
	if _, taken := doc.Lookup(to); taken {
		return nil, fmt.Errorf("a server named %q is there already", to)
	}
	// A repeated key is renamed everywhere, or the earlier entry of that name would count again.
	var edits []udiff.Edit
	for _, member := range Members(doc.Servers) {
		if member.Key.Str == from {
			edits = append(edits, udiff.Edit{Start: member.Key.Index, End: end(member.Key), New: Raw(to)})
		}
	}
	return udiff.ApplyBytes(data, edits)
}

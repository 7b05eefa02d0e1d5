package config

import (
	"bytes"
	"fmt"
	"slices"
)

// EditEntries gives each named entry to edit, as a file that holds it alone, and puts the results back in one pass.
// So editing every entry of a file takes linear time. Edit must keep the entry and its name; a name that is not there is passed over.
func EditEntries(data []byte, names []string, edit func(name string, alone []byte) ([]byte, error)) ([]byte, error) {
	doc, err := Parse(data)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if entry, found := doc.Lookup(name); found {
			entries = append(entries, entry)
		}
	}
	switch len(entries) {
	case 0:
		return data, nil
	case 1:
		return edit(entries[0].Name, data)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return a.Key.Index - b.Key.Index })
	// Head and tail are the file without any entry.
	members := Members(doc.Servers)
	head := data[:members[0].Key.Index]
	tail := data[end(members[len(members)-1].Value):]
	var edited []byte
	done := 0
	for _, entry := range entries {
		alone, err := edit(entry.Name, slices.Concat(head, data[entry.Key.Index:end(entry.Value)], tail))
		if err != nil {
			return nil, err
		}
		member, keptHead := bytes.CutPrefix(alone, head)
		member, keptTail := bytes.CutSuffix(member, tail)
		if !keptHead || !keptTail || len(member) == 0 {
			return nil, fmt.Errorf("the edit of %q reaches beyond that entry", entry.Name)
		}
		edited = append(edited, data[done:entry.Key.Index]...)
		edited = append(edited, member...)
		done = end(entry.Value)
	}
	return append(edited, data[done:]...), nil
}

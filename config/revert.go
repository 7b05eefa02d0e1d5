package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/diag"
)

// Revert takes the edit from before to after out of current, and keeps what was edited since.
// It compares meaning, not text, because Cline rewrites the whole file. It fails when a later edit
// changed the same field.
func Revert(before, after, current []byte) ([]byte, error) {
	var roots [3]gjson.Result
	for i, data := range [][]byte{before, after, current} {
		doc, err := Parse(data)
		if err != nil {
			return nil, fmt.Errorf("it has changed since, and one of its versions is not valid JSON (%w)", err)
		}
		roots[i] = doc.Root
	}
	r := reverter{editor{data: current}}
	r.revertObject(nil, versions{before: roots[0], after: roots[1], current: roots[2]})
	return r.data, r.err
}

// versions are the states of one value: before the edit, after it, and now. Any of them may not exist.
type versions struct{ before, after, current gjson.Result }

// byKey returns the versions of each member that an object had before or after the edit, in their order.
func (v versions) byKey() (keys []string, members map[string]versions) {
	before := valuesByKey(v.before)
	after := valuesByKey(v.after)
	current := valuesByKey(v.current)
	members = map[string]versions{}
	for _, member := range slices.Concat(Members(v.before), Members(v.after)) {
		key := member.Key.Str
		if _, seen := members[key]; !seen {
			keys = append(keys, key)
			members[key] = versions{before: before[key], after: after[key], current: current[key]}
		}
	}
	return keys, members
}

// needsReverting is false for a value that the edit left alone, or that has been put back since.
func (v versions) needsReverting() bool {
	return !SameJSON(v.before, v.after) && !SameJSON(v.before, v.current)
}

// isAsEdited reports whether no one has changed the value since the edit.
// A new entry also counts as unchanged if only Cline has made its notes in it.
func (v versions) isAsEdited(isEntry bool) bool {
	if SameJSON(v.after, v.current) {
		return true
	}
	return isEntry && !v.before.Exists() && sameButForClinesNotes(v.after, v.current)
}

// revertsByMember reports whether the edit can be taken out of an object member by member.
// An entry that the edit added or removed cannot: half an entry would be left.
func (v versions) revertsByMember(isEntry bool) bool {
	if !v.current.IsObject() {
		return false
	}
	if isEntry {
		return v.before.IsObject() && v.after.IsObject() && !v.movedLaunch()
	}
	return v.before.IsObject() || !v.before.Exists()
}

// movedLaunch reports whether the edited launch fields of an entry have since moved between the flat and the nested form.
func (v versions) movedLaunch() bool {
	changedForm := entryOf(v.after).Nested() != entryOf(v.current).Nested()
	return changedForm && !entryOf(v.before).Server().SameLaunch(entryOf(v.after).Server())
}

type reverter struct{ editor }

func (r *reverter) revertObject(path []string, object versions) {
	holdsEntries := slices.Equal(path, []string{ServersKey})
	keys, members := object.byKey()
	var settings []Setting
	var editedEntries []string
	for _, key := range keys {
		member := members[key]
		keyPath := append(slices.Clip(path), key)
		isSet := key != "args" && member.after.IsArray() && member.current.IsArray()
		switch {
		case !member.needsReverting():
		case len(path) == 0 && key == ServersKey:
			r.revertObject(keyPath, member)
		case member.isAsEdited(holdsEntries):
			settings = append(settings, Setting{key, member.before.Raw})
		case isSet:
			settings = append(settings, Setting{key, Raw(revertSet(member))})
		case !member.revertsByMember(holdsEntries):
			belowServers := keyPath[min(1, len(path)):]
			r.conflict(strings.Join(belowServers, "."))
		case holdsEntries:
			editedEntries = append(editedEntries, key)
		default:
			r.revertObject(keyPath, member)
		}
	}
	r.revertEntries(editedEntries, members)
	r.set(path, settings...)
}

// revertEntries goes into all the named entries in one pass, so that a large file takes linear time.
func (r *reverter) revertEntries(names []string, entries map[string]versions) {
	if r.err != nil || names == nil {
		return
	}
	r.data, r.err = EditEntries(r.data, names, func(name string, alone []byte) ([]byte, error) {
		inner := reverter{editor{data: alone}}
		inner.revertObject([]string{ServersKey, name}, entries[name])
		return inner.data, inner.err
	})
}

func (r *reverter) conflict(field string) {
	r.err = cmp.Or(r.err, fmt.Errorf("%q has been changed since", field))
}

// revertSet takes an edit out of a list without an order, such as autoApprove.
func revertSet(list versions) []string {
	before := readList(list.before)
	after := readList(list.after)
	wasAdded := func(item string) bool { return slices.Contains(after, item) && !slices.Contains(before, item) }
	reverted := slices.DeleteFunc(readList(list.current), wasAdded)
	for _, item := range before {
		wasRemoved := !slices.Contains(after, item)
		if wasRemoved && !slices.Contains(reverted, item) {
			reverted = append(reverted, item)
		}
	}
	return diag.List(reverted)
}

func entryOf(value gjson.Result) Entry { return Entry{Member: Member{Value: value}} }

// sameButForClinesNotes reports whether two entries differ only in what Cline writes in passing:
// OAuth state, its on/off switch, and defaults spelled out.
func sameButForClinesNotes(a, b gjson.Result) bool {
	known := []string{"transport", "oauth"}
	for _, field := range slices.Concat(launchFields(Server{}), optionFields(Server{})) {
		known = append(known, field.Key)
	}
	for _, member := range Members(b) {
		if !slices.Contains(known, member.Key.Str) && !SameJSON(Field(a, member.Key.Str), member.Value) {
			return false
		}
	}
	serverA := entryOf(a).Server()
	serverB := entryOf(b).Server()
	serverB.Disabled = serverA.Disabled
	return serverA.SameMeaning(serverB)
}

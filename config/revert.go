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
	reverter := reverter{editor{data: current}}
	reverter.object(nil, roots[0], roots[1], roots[2])
	return reverter.data, reverter.err
}

type reverter struct{ editor }

func (r *reverter) object(path []string, before, after, current gjson.Result) {
	was := valuesByKey(before)
	became := valuesByKey(after)
	now := valuesByKey(current)
	var settings []Setting
	var entries []string // those to go into
	seen := map[string]bool{}
	for _, member := range slices.Concat(Members(before), Members(after)) {
		key := member.Key.Str
		if seen[key] || SameJSON(was[key], became[key]) || SameJSON(was[key], now[key]) {
			continue
		}
		seen[key] = true
		keyPath := append(slices.Clip(path), key)
		isServers := len(path) == 0 && key == ServersKey
		isEntry := len(path) == 1 && path[0] == ServersKey
		switch {
		case isServers:
			r.object(keyPath, was[key], became[key], now[key])
		case SameJSON(became[key], now[key]), isEntry && !was[key].Exists() && sameButForClinesNotes(became[key], now[key]):
			settings = append(settings, Setting{key, was[key].Raw})
		case key != "args" && became[key].IsArray() && now[key].IsArray():
			settings = append(settings, Setting{key, Raw(revertSet(readList(was[key]), readList(became[key]), readList(now[key])))})
		case isEntry && movedLaunch(was[key], became[key], now[key]):
			r.conflict(key)
		case now[key].IsObject() && !isEntry && (!was[key].Exists() || was[key].IsObject()),
			now[key].IsObject() && was[key].IsObject() && became[key].IsObject():
			if isEntry {
				entries = append(entries, key)
			} else {
				r.object(keyPath, was[key], became[key], now[key])
			}
		default:
			r.conflict(strings.Join(keyPath[min(1, len(path)):], "."))
		}
	}
	if r.err == nil && entries != nil {
		r.data, r.err = EditEntries(r.data, entries, func(name string, alone []byte) ([]byte, error) {
			inner := reverter{editor{data: alone}}
			inner.object([]string{ServersKey, name}, was[name], became[name], now[name])
			return inner.data, inner.err
		})
	}
	r.set(path, settings...)
}

func (r *reverter) conflict(field string) {
	r.err = cmp.Or(r.err, fmt.Errorf("%q has been changed since", field))
}

// revertSet serves lists without an order, such as autoApprove.
func revertSet(before, after, current []string) []string {
	reverted := slices.DeleteFunc(current, func(item string) bool { return slices.Contains(after, item) && !slices.Contains(before, item) })
	for _, item := range before {
		if !slices.Contains(after, item) && !slices.Contains(reverted, item) {
			reverted = append(reverted, item)
		}
	}
	return diag.List(reverted)
}

// movedLaunch reports whether the edited launch fields have since moved between the flat and the nested form.
func movedLaunch(before, after, current gjson.Result) bool {
	return entryOf(after).Nested() != entryOf(current).Nested() && !entryOf(before).Server().SameLaunch(entryOf(after).Server())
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

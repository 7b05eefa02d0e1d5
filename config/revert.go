package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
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
	was, became, now := valuesByKey(before), valuesByKey(after), valuesByKey(current)
	var settings []Setting
	seen := map[string]bool{}
	for _, member := range slices.Concat(Members(before), Members(after)) {
		key := member.Key.Str
		if seen[key] || SameJSON(was[key], became[key]) || SameJSON(was[key], now[key]) {
			continue
		}
		seen[key] = true
		keyPath := append(slices.Clip(path), key)
		isServers, isEntry := len(path) == 0 && key == ServersKey, len(path) == 1 && path[0] == ServersKey
		switch {
		case isServers:
			r.object(keyPath, was[key], became[key], now[key])
		case SameJSON(became[key], now[key]), isEntry && !was[key].Exists() && sameButForClinesNotes(became[key], now[key]):
			settings = append(settings, Setting{key, was[key].Raw})
		case now[key].IsObject() && !isEntry && (!was[key].Exists() || was[key].IsObject()),
			now[key].IsObject() && was[key].IsObject() && became[key].IsObject():
			r.object(keyPath, was[key], became[key], now[key])
		case r.err == nil:
			r.err = fmt.Errorf("%q has been changed since", strings.Join(keyPath[min(1, len(path)):], "."))
		}
	}
	r.set(path, settings...)
}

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
	serverA, serverB := Entry{Member: Member{Value: a}}.Server(), Entry{Member: Member{Value: b}}.Server()
	serverB.Disabled = serverA.Disabled
	return serverA.SameMeaning(serverB)
}

package doctor

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/store"
	"clinectl/platform"
)

// checkLoss offers the history's copy of a file that has no servers left, or is broken past fix.
func (x *exam) checkLoss(file *settingsFile) {
	if file.doc != nil && (len(file.doc.Entries) > 0 || len(x.lost(file)) == 0) {
		x.checkLostServers(file)
		return
	}
	record, good, count := x.goodCopy(file.SettingsFile)
	if good == nil || file.doc == nil && holdsServers(file.data) {
		return
	}
	state := "holds no server"
	remains := bytes.Trim(file.data, " \t\r\n\x00")
	fix := &Fix{Summary: fmt.Sprintf("Restore %s from the history", x.Env.Short(file.Path)), stage: stageRestore}
	if file.doc == nil {
		// Unless the file is the copy cut short, it may hold a later edit, which only the person can weigh.
		state = "cannot be read"
		fix.AskOnly = !bytes.HasPrefix(bytes.TrimSpace(good), remains)
	}
	fix.edits = []edit{{path: file.Path, apply: func(data []byte) ([]byte, error) {
		if !bytes.Equal(data, file.data) {
			return nil, changedMeanwhile(file.Path)
		}
		return good, nil
	}}}
	x.offer(fix, ruleEmptied, file.Hosts, place{path: file.Path},
		fmt.Sprintf("the file %s, but the history has a copy with %s from %s", state, diag.Count(count, "server"),
			record.Time.Local().Format(time.DateTime)),
		"restore it with: clinectl doctor --fix; if you emptied it on purpose: clinectl doctor --forget-lost")
}

// holdsServers reports whether a file that does not parse gives its servers back once it is fixed.
func holdsServers(data []byte) bool {
	if start, found := leftoverTail(data); found {
		data = data[:start]
	}
	doc := config.ParseLeniently(data)
	return doc != nil && len(doc.Entries) > 0
}

// goodCopy returns the newest recorded copy with servers, unless a command of the person's removed the last of them.
func (x *exam) goodCopy(file platform.SettingsFile) (record store.Record, data []byte, servers int) {
	previous := 0
	for record, data := range x.Store.Copies(file.Path) {
		doc, err := config.Parse(data)
		if err != nil || len(doc.Entries) == 0 {
			previous = record.ID
			continue
		}
		var synced []string // only mcp sync makes these live
		for _, entry := range doc.Entries {
			if wrap.IsStandIn(entry) || x.records.Owner(file, entry) != "" {
				synced = append(synced, entry.Name)
			}
		}
		own, err := config.Remove(data, synced...)
		isFromBeforeThatCommand := record.ID == previous
		if err != nil || isFromBeforeThatCommand || len(synced) == len(doc.Entries) {
			break
		}
		return record, own, len(doc.Entries) - len(synced)
	}
	return store.Record{}, nil, 0
}

// lost returns the person's own servers that clinectl last saw in a file, and that something else has taken out since.
func (x *exam) lost(file *settingsFile) []store.Sighting {
	return slices.DeleteFunc(slices.Clone(x.lastSeen[file.Path]), func(seen store.Sighting) bool {
		_, present := cmp.Or(file.whole, file.doc).Lookup(seen.Name)
		return present || wrap.IsStandIn(seen.Entry) || x.records.Owner(file.SettingsFile, seen.Entry) != ""
	})
}

func (x *exam) checkLostServers(file *settingsFile) {
	lost := x.lost(file)
	if len(lost) == 0 {
		return
	}
	entries := make([]config.Entry, len(lost))
	for i, seen := range lost {
		entries[i] = seen.Entry
	}
	restore := func(data []byte) ([]byte, error) {
		doc, err := config.Parse(data)
		if err != nil {
			return nil, err
		}
		var settings []config.Setting
		for _, entry := range entries {
			if _, back := doc.Lookup(entry.Name); !back {
				settings = append(settings, config.Setting{Key: entry.Name, Raw: entry.Value.Raw})
			}
		}
		return config.Set(data, []string{config.ServersKey}, settings...)
	}
	fix := &Fix{Summary: "Restore " + quoteNames(entries) + " from the history", stage: stageRestore}
	fix.edits = []edit{{path: file.Path, apply: restore}}
	x.offer(fix, ruleLost, file.Hosts, place{path: file.Path},
		fmt.Sprintf("something other than clinectl has taken %s out of this file since %s",
			quoteNames(entries), lost[0].Time.Local().Format(time.DateTime)),
		"restore with: clinectl doctor --fix; if that was meant: clinectl doctor --forget-lost")
}

// ForgetLost accepts that the servers which have vanished from the live files were meant to go. It returns their names.
func (d Doctor) ForgetLost(ctx context.Context) (names []string, err error) {
	d.lastSeen = d.Store.LastSeen()
	x := d.examine(ctx, &ChosenFixes{}, nil)
	var all []store.Sighting
	for _, file := range x.files {
		if file.doc != nil {
			all = append(all, x.lost(file)...)
		}
	}
	for _, seen := range all {
		names = append(names, seen.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), d.Store.Forget(ctx, all)
}

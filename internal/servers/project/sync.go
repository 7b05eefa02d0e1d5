package project

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tidwall/sjson"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/wrap"
	"clinectl/internal/store"
)

// A branch switch brings old forms back, and they need no new consent.
const maxAccepted = 32

// Choose parts the items that are out of step into those that a sync can go on with and those that it must leave.
func Choose(items []Item, takeOver, acceptedOnly bool) (ready, left []Item) {
	for _, it := range items {
		switch {
		case it.State == Live:
		case it.State == Invalid, it.State == Clash && (it.Owner == "" || !takeOver), acceptedOnly && it.NeedsConsent():
			left = append(left, it)
		default:
			ready = append(ready, it)
		}
	}
	return ready, left
}

// Sync plans to make the live files match the items, and records consent to them. An item in the
// Clash state is taken over from the other project.
func (p *Project) Sync(files live.Files, items []Item) []store.Change {
	// The store runs the edits in order, so the record's edit sees what the files' edits last found.
	wrote := map[string]map[string]synced{}
	changes := files.Edit(func(file live.File, data []byte) (edited []byte, err error) {
		edited, wrote[file.Path], err = p.syncFile(file.Path, data, items)
		return edited, err
	})
	for _, it := range items {
		if it.State == Clash {
			changes = append(changes, p.records.edit(it.Owner, func(other *record) { other.forget(files, it.Name) }))
		}
	}
	return append(changes, p.records.edit(p.Root, func(own *record) {
		for _, it := range items {
			own.forget(files, it.Name)
			if it.State != Removed {
				own.accept(it)
			}
		}
		for path, servers := range wrote {
			for name, side := range servers {
				own.remember(path, name, side)
			}
		}
	}))
}

// Forget plans to withdraw consent and drop what was parked, so that the next sync starts afresh.
func (p *Project) Forget() store.Change {
	return p.records.edit(p.Root, func(own *record) {
		own.Accepted = nil
		for _, servers := range own.Live {
			maps.DeleteFunc(servers, func(_ string, side synced) bool { return side.Parked != nil })
		}
	})
}

func (r *record) accept(it Item) {
	if r.Accepted == nil {
		r.Accepted = map[string][]string{}
	}
	if forms := r.Accepted[it.Name]; !slices.Contains(forms, it.consent) {
		r.Accepted[it.Name] = append(forms[max(0, len(forms)+1-maxAccepted):], it.consent)
	}
}

func (r *record) remember(path, name string, side synced) {
	if r.Live == nil {
		r.Live = map[string]map[string]synced{}
	}
	if r.Live[path] == nil {
		r.Live[path] = map[string]synced{}
	}
	r.Live[path][name] = side
}

// syncFile asks again whose each entry is, because these bytes may be newer than those that Status saw.
func (p *Project) syncFile(path string, data []byte, items []Item) ([]byte, map[string]synced, error) {
	doc, err := config.Parse(data)
	if err != nil {
		return nil, nil, err
	}
	own, sides := p.records.of(p.Root), map[string]synced{}
	var fresh []config.Setting
	for _, it := range items {
		entry, exists := doc.Lookup(it.Name)
		wrote, ours := own.recognise(path, entry)
		switch {
		case it.State == Removed && ours:
			wrote.Parked = park(entry)
			sides[it.Name] = wrote
			data, err = config.Remove(data, it.Name)
		case it.State == Removed:
		case ours:
			data, sides[it.Name], err = p.update(data, entry, wrote, it.Server)
		case exists && (it.State != Clash || it.Owner == "" || p.records.Owner(path, entry) != it.Owner):
			err = diag.Refuse("another server named %q is in %s; nothing was changed", it.Name, path).WithHint("see whose it is with: clinectl mcp sync --check")
		default:
			var raw string
			raw, sides[it.Name], err = p.freshEntry(it, own.Live[path][it.Name], exists && entry.Server().Disabled)
			fresh = append(fresh, config.Setting{Key: it.Name, Raw: raw})
		}
		if err != nil {
			return nil, nil, err
		}
	}
	data, err = config.Set(data, []string{config.ServersKey}, fresh...)
	return data, sides, err
}

func park(entry config.Entry) *parked {
	server := wrap.Inner(entry.Server())
	own := &parked{Timeout: server.Timeout, Disabled: server.Disabled, AutoApprove: server.AutoApprove}
	if login := config.Field(entry.Value, "oauth"); login.IsObject() {
		own.Origin, own.OAuth = config.Origin(server.URL), json.RawMessage(login.Raw)
	}
	return own
}

// freshEntry returns the entry for a server that a file lacks, with what the person had set before it left.
func (p *Project) freshEntry(it Item, wrote synced, disabled bool) (raw string, side synced, err error) {
	own := wrote.Parked
	if own == nil {
		own, wrote = &parked{}, synced{}
	}
	it.Server, side = merge(wrote, config.Server{Timeout: own.Timeout, Disabled: own.Disabled, AutoApprove: own.AutoApprove}, it.Server)
	it.Server.Disabled = it.Server.Disabled || disabled
	server, err := p.Entry(it)
	if raw = config.Encode(server); err == nil && own.OAuth != nil && own.Origin == config.Origin(server.URL) {
		raw, err = sjson.SetRaw(raw, "oauth", string(own.OAuth))
	}
	return raw, side, err
}

func (p *Project) update(data []byte, entry config.Entry, wrote synced, wanted config.Server) ([]byte, synced, error) {
	spec, wrapped, err := wrap.Read(entry.Server())
	if err != nil {
		return nil, wrote, err
	}
	merged, side := merge(wrote, spec.Server, wanted)
	if config.Origin(spec.Server.URL) != config.Origin(merged.URL) {
		// Cline would send the old server's tokens to the new one.
		if data, err = config.Set(data, []string{config.ServersKey, entry.Name}, config.Setting{Key: "oauth"}, config.Setting{Key: "oauthClient"}); err != nil {
			return nil, wrote, err
		}
	}
	// A wrapper stays when the person put it there, and goes with the references that it was there for.
	if needsProxy(merged) || wrap.Needed(p.env, merged) || wrapped && (!needsProxy(spec.Server) || !spec.Options.IsZero()) {
		spec.Server = merged
		if merged, err = wrap.Outer(p.env, spec); err != nil {
			return nil, wrote, err
		}
	}
	data, err = config.Update(data, entry.Name, func(server *config.Server) error {
		*server = merged
		return nil
	})
	return data, side, err
}

package project

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
)

// fileSync is the sync of one live file. Its edits go in one pass of each kind, so that a large project stays linear.
type fileSync struct {
	*Project
	own   record
	files live.Files
	file  live.File

	sides   map[string]synced
	removed []string
	fresh   []config.Setting
	updates map[string]Item
}

// syncFile asks again whose each entry is, because these bytes may be newer than those that Status saw.
func (p *Project) syncFile(files live.Files, file live.File, data []byte, items []Item) ([]byte, map[string]synced, error) {
	doc, err := config.Parse(data)
	s := fileSync{Project: p, own: p.records.of(p.Root), files: files, file: file, sides: map[string]synced{}, updates: map[string]Item{}}
	for i := 0; err == nil && i < len(items); i++ {
		err = s.take(doc, items[i])
	}
	if err == nil && s.removed != nil {
		data, err = config.Remove(data, s.removed...)
	}
	if err == nil {
		data, err = config.Set(data, []string{config.ServersKey}, s.fresh...)
	}
	if err == nil && len(s.updates) > 0 {
		data, err = config.EditEntries(data, slices.Collect(maps.Keys(s.updates)), s.update)
	}
	return data, s.sides, err
}

func (s *fileSync) take(doc *config.Document, it Item) error {
	entry, exists := lookup(doc, it.Name)
	wrote, ours := s.own.recognise(s.file.SettingsFile, entry)
	owner := ""
	if exists && !ours {
		owner = s.records.Owner(s.file.SettingsFile, entry)
	}
	isTakenOver := it.State == Clash && owner != "" && owner == it.Owner
	switch {
	case it.State == Removed && ours:
		wrote.Parked = park(entry)
		s.sides[it.Name], s.removed = wrote, append(s.removed, it.Name)
	case it.State == Removed, owner != "" && !isTakenOver && s.Scoped && !isEither(s.file):
	case exists && !ours && !isTakenOver:
		return diag.Refuse("another server named %q is in %s; nothing was changed", it.Name, s.file.Path).
			WithHint("see whose it is with: clinectl mcp sync --check")
	case isEither(s.file) && s.file.IsScope() != s.Scoped:
		if exists {
			s.removed = append(s.removed, it.Name)
		}
	case ours:
		s.sides[it.Name], s.updates[it.Name] = wrote, it
	case !s.moveIn(it):
		return s.add(it, exists && entry.Server().Disabled)
	}
	return nil
}

// moveIn brings the entry from the other of the two files whole, with all that the person has set on it.
func (s *fileSync) moveIn(it Item) (found bool) {
	for _, other := range s.files {
		entry, _ := lookup(other.Whole, it.Name)
		if wrote, ours := s.own.recognise(other.SettingsFile, entry); ours && isEither(other) && isEither(s.file) {
			s.sides[it.Name], s.updates[it.Name] = wrote, it
			s.fresh = append(s.fresh, config.Setting{Key: it.Name, Raw: entry.Value.Raw})
			return true
		}
	}
	return false
}

func park(entry config.Entry) *parked {
	spec, _, _ := wrap.Read(entry.Server())
	server, login := spec.Server, entry.Login()
	own := &parked{Timeout: server.Timeout, Disabled: server.Disabled, AutoApprove: server.AutoApprove, Proxy: spec.Options}
	own.Secrets = wrap.SecretNames(server)
	if own.Proxy.Team = nil; login != (config.Login{}) || own.Proxy.Login != "" {
		own.Origin, own.OAuth, own.OAuthClient = config.Origin(server.URL), json.RawMessage(login.State), json.RawMessage(login.Client)
	}
	return own
}

// parkedSide finds what was kept when the server left this file, or the other of the two.
func (s *fileSync) parkedSide(name string) synced {
	for _, file := range append(live.Files{s.file}, s.files...) {
		wrote := s.own.Live[s.own.keyOf(file.SettingsFile)][name]
		if wrote.Parked != nil && (file.Path == s.file.Path || isEither(file) && isEither(s.file)) {
			return wrote
		}
	}
	return synced{}
}

// add makes the entry for a server that the file lacks, with what the person had set before it left.
func (s *fileSync) add(it Item, disabled bool) error {
	wrote := s.parkedSide(it.Name)
	own := cmp.Or(wrote.Parked, &parked{})
	spec, login := wrap.Spec{Options: own.Proxy}, config.Login{State: string(own.OAuth), Client: string(own.OAuthClient)}
	spec.Server, s.sides[it.Name] = merge(wrote, config.Server{Timeout: own.Timeout, Disabled: own.Disabled, AutoApprove: own.AutoApprove},
		it.Server)
	spec.Server.Disabled, spec.Options.Team = spec.Server.Disabled || disabled, it.Team
	if own.Origin != config.Origin(spec.Server.URL) {
		spec.Options.Login, login = "", config.Login{}
	}
	server, err := s.entry(spec)
	s.fresh = append(s.fresh, config.Setting{Key: it.Name, Raw: login.AddTo(config.Encode(server))})
	return err
}

// update edits a file that holds this entry alone.
func (s *fileSync) update(name string, data []byte) ([]byte, error) {
	doc, err := config.Parse(data)
	if err != nil {
		return nil, err
	}
	entry, _ := doc.Lookup(name)
	spec, wrapped, err := wrap.Read(entry.Server())
	if err != nil {
		return nil, err
	}
	// A wrapper stays when the person put it there, and goes with the references or options that it was there for.
	isPersons, was := wrapped && !needsProxy(spec.Server) && spec.Options.Team == nil, spec.Server
	spec.Server, s.sides[name] = merge(s.sides[name], was, s.updates[name].Server)
	if spec.Options.Team = s.updates[name].Team; !was.SharesLogin(spec.Server) { // the old server's tokens must not reach the new one
		spec.Options.Login = ""
		if data, err = config.SetLogin(data, name, config.Login{}); err != nil {
			return nil, err
		}
	}
	return config.Update(data, name, func(server *config.Server) (err error) {
		if *server, err = s.entry(spec); isPersons {
			*server, err = wrap.Outer(s.env, spec)
		}
		return err
	})
}

package project

import (
	"cmp"
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
)

// fileSync is the sync of one of Cline's files. Its edits go in one pass of each kind, so that a
// large project stays linear.
type fileSync struct {
	*Project
	file live.File

	copies  map[string]repo.Copy // what the record is to say, by server
	removed []string
	added   []config.Setting
	updated map[string]repo.Server
}

// syncFile asks again whose each entry is, because these bytes may be newer than those that Status saw.
func (p *Project) syncFile(file live.File, data []byte, items []Item) ([]byte, map[string]repo.Copy, error) {
	doc, err := config.Parse(data)
	if err != nil {
		return nil, nil, err
	}
	s := fileSync{Project: p, file: file, copies: map[string]repo.Copy{}, updated: map[string]repo.Server{}}
	for _, it := range items {
		if err := s.plan(doc, it); err != nil {
			return nil, nil, err
		}
	}
	data, err = s.apply(data)
	return data, s.copies, err
}

func (s *fileSync) plan(doc *config.Document, it Item) error {
	entry, exists := lookup(doc, it.Name)
	rival, rivalRoot := s.rivalOf(s.file, entry)
	_, written := s.records.copyIn(s.file.SettingsFile, entry)
	_, isOurs := s.ownCopy(s.file, entry)
	isTakenOver := it.State == Clash && rival != nil && rivalRoot == it.Owner
	belongsHere := it.State != Removed && (!s.Scoped || !tellsProject(s.file))
	switch {
	case isOurs, it.State != Removed && (s.movesIn(s.file, rival) || isTakenOver && rival.ID == s.ID):
		return s.planOwn(it, entry, written, belongsHere)
	case it.State == Removed, !isTakenOver && s.givesWay(s.file, rival):
		return nil
	case exists && !isTakenOver:
		return diag.Refuse("another server named %q is in %s; nothing was changed", it.Name, s.file.Path).
			WithHint("see whose it is with: clinectl mcp sync --check")
	case belongsHere:
		return s.planNew(it, entry.Server().Disabled)
	case exists:
		s.removed = append(s.removed, it.Name)
	}
	return nil
}

// planOwn updates or removes a copy, and keeps what the person has set on it either way.
func (s *fileSync) planOwn(it Item, entry config.Entry, written repo.Copy, stays bool) error {
	overrides, err := s.ReadBack(written, entry)
	if err != nil {
		return err
	}
	if !stays {
		s.removed = append(s.removed, it.Name)
		s.copies[it.Name] = repo.Copy{Root: written.Root, Overrides: overrides, Removed: true}
		return nil
	}
	s.updated[it.Name] = s.note(it, overrides)
	return nil
}

// planNew adds a server that the file lacks, with what the person had set on it before.
func (s *fileSync) planNew(it Item, disabled bool) error {
	team := s.Record.Team[it.Name]
	overrides := team.Overrides
	earlier, wasHere := team.Copies[s.file.Path]
	if wasHere && (!team.IsSynced() || !tellsProject(s.file)) {
		overrides = earlier.Overrides
	}
	if disabled {
		overrides.Disabled = new(true)
	}
	server := s.note(it, overrides)
	outer, err := server.Outer(s.env)
	s.added = append(s.added, config.Setting{Key: it.Name, Raw: server.Login.AddTo(config.Encode(outer))})
	return err
}

// note records what is about to be written for an item, and returns that server.
func (s *fileSync) note(it Item, overrides repo.Overrides) repo.Server {
	base := s.Base(it.form)
	overrides = overrides.Rebase(base)
	s.copies[it.Name] = s.CopyOf(base, overrides)
	return overrides.Apply(base)
}

func (s *fileSync) apply(data []byte) (_ []byte, err error) {
	if len(s.removed) > 0 {
		if data, err = config.Remove(data, s.removed...); err != nil {
			return nil, err
		}
	}
	data, err = config.Set(data, []string{config.ServersKey}, s.added...)
	if err != nil || len(s.updated) == 0 {
		return data, err
	}
	return config.EditEntries(data, slices.Collect(maps.Keys(s.updated)), s.update)
}

// update edits a file that holds this entry alone, and keeps the fields that clinectl does not know.
func (s *fileSync) update(name string, data []byte) ([]byte, error) {
	server := s.updated[name]
	data, err := config.SetLogin(data, name, server.Login)
	if err != nil {
		return nil, err
	}
	return config.Update(data, name, func(outer *config.Server) error {
		spec, _, err := wrap.Read(*outer)
		if err != nil {
			return err
		}
		spec.Server = server.Spec.Server
		spec.Server.AutoApprove = inOrderOf(spec.Server.AutoApprove, outer.AutoApprove)
		spec.Options = server.Spec.Options
		server.Spec = spec
		*outer, err = server.Outer(s.env)
		return err
	})
}

// inOrderOf sorts tools as they stand in an older list, with the new ones last.
func inOrderOf(tools, older []string) []string {
	position := func(tool string) int {
		if i := slices.Index(older, tool); i >= 0 {
			return i
		}
		return len(older)
	}
	return slices.SortedStableFunc(slices.Values(tools), func(a, b string) int {
		return cmp.Compare(position(a), position(b))
	})
}

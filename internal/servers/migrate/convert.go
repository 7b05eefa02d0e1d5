package migrate

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/repo"
)

// convert returns the record that says what the old files of the group's checkouts said.
func (g *group) convert(state oldState) repo.Record {
	merged := repo.NewRecord()
	for _, c := range g.checkouts {
		record := g.convertFolder(c, state.folder(g.env, c.key))
		// Two worktrees could each have another local server of one name.
		for name, local := range record.Local {
			if first, isTaken := merged.Local[name]; isTaken && !bytes.Equal(first.Entry, local.Entry) {
				merged.Local[name+"-"+filepath.Base(c.Root)] = local
			}
		}
		merged.Merge(record)
	}
	return merged
}

func (g *group) convertFolder(c *checkout, old oldFolder) repo.Record {
	record := repo.NewRecord()
	record.Everywhere = old.Everywhere
	record.Switches = old.switches
	for name, digests := range old.Accepted {
		record.Team[name] = repo.TeamServer{Accepted: digests}
		c.names[name] = true
	}
	for file, servers := range old.Live {
		for name, synced := range servers {
			team := record.Team[name]
			if file == scopeKey {
				team.Overrides = synced.overrides()
			} else {
				team.SetCopy(file, synced.copyIn(c.Root))
			}
			record.Team[name] = team
		}
	}
	for _, entry := range old.entries {
		c.names[entry.Name] = true
		if synced, isTeams := old.teamSide(scopeKey, entry); isTeams {
			record.Team[entry.Name] = c.convertTeam(record.Team[entry.Name], synced, entry)
		} else {
			_ = c.SetLocal(record, g.withLocalNames(entry)) // one that named no server never ran
		}
	}
	return record
}

// teamSide returns what sync wrote for an entry of a file, if the entry still starts that.
func (f oldFolder) teamSide(file string, entry config.Entry) (oldSynced, bool) {
	synced := f.Live[file][entry.Name]
	return synced, synced.Parked == nil && synced.Launch == repo.LaunchDigest(wrap.Inner(entry.Server()))
}

func (c *checkout) convertTeam(team repo.TeamServer, synced oldSynced, entry config.Entry) repo.TeamServer {
	form := synced.copyIn(c.Root).TeamSide(entry)
	form.Server = wrap.RenameSecrets(form.Server, withoutSuffix).MapText(c.FromRoot)
	// The old record held only digests of the team's entries, but its file usually still has this one.
	declaredEntry, _ := c.team.Doc.Lookup(entry.Name)
	declared, err := repo.FormOf(declaredEntry)
	isSame := err == nil && c.Resolve(declared.Server).SameMeaning(c.Resolve(form.Server)) &&
		repo.EncodeOptions(declared.Options) == repo.EncodeOptions(form.Options)
	if isSame {
		form = declared
	}
	team.Entry = form.Entry()
	team.Overrides, _ = team.Overrides.Follow(c.Base(form), entry) // teamSide has read the entry
	return team
}

// sharedName is what a local server calls a shared secret whose own name now means the
// repository's value.
func sharedName(name string) string { return name + ".shared" }

func (g *group) localName(stored string) string {
	if g.ownValues[stored] != "" {
		return sharedName(stored)
	}
	return stored
}

// withLocalNames keeps a local server on the value that it had.
func (g *group) withLocalNames(entry config.Entry) config.Entry {
	spec, _, err := wrap.Read(entry.Server())
	renamed := wrap.RenameSecrets(spec.Server, g.localName)
	if err != nil || renamed.SameLaunch(spec.Server) {
		return entry
	}
	spec.Server = renamed
	outer, err := wrap.Outer(g.env, spec)
	if err != nil {
		return entry
	}
	entry.Value = gjson.Parse(entry.Login().AddTo(config.Encode(outer)))
	return entry
}

func (s oldSynced) copyIn(root string) repo.Copy {
	if s.Parked != nil {
		return repo.Copy{Root: root, Overrides: s.overrides(), Removed: true}
	}
	return repo.Copy{
		Root:        root,
		Launch:      s.Launch,
		Timeout:     s.Timeout,
		Disabled:    s.Disabled,
		AutoApprove: s.AutoApprove,
		Overrides:   s.overrides(),
	}
}

// overrides returns those that the old record held. The others were in the entry itself.
func (s oldSynced) overrides() (overrides repo.Overrides) {
	if s.KeepDisabled {
		overrides.Disabled = new(true)
	}
	parked := s.Parked
	if parked == nil {
		return overrides
	}
	if parked.Timeout != s.Timeout {
		overrides.Timeout = parked.Timeout
	}
	if parked.Disabled != s.Disabled {
		overrides.Disabled = new(parked.Disabled)
	}
	overrides.Approve = without(parked.AutoApprove, s.AutoApprove)
	overrides.Revoke = without(s.AutoApprove, parked.AutoApprove)
	overrides.Proxy = parked.Proxy
	overrides.Origin = parked.Origin
	overrides.OAuth = objectOrNil(parked.OAuth)
	overrides.OAuthClient = objectOrNil(parked.OAuthClient)
	return overrides
}

func objectOrNil(raw json.RawMessage) json.RawMessage {
	if !gjson.ParseBytes(raw).IsObject() {
		return nil
	}
	return raw
}

func without(items, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(unwanted, item) })
}

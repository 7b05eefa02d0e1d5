package scope

import (
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/repo"
	"clinectl/platform"
)

// Key names one server of one repository.
type Key struct{ Repository, Server string }

// need is what a server asks of its stand-in.
type need struct {
	Key
	folder    string
	panel     wrap.Panel
	variables []string
}

func (n need) equal(other need) bool {
	return n.Key == other.Key && n.panel.Equal(other.panel) && slices.Equal(n.variables, other.variables)
}

// standIn is one that a file holds.
type standIn struct {
	entry       config.Server
	description wrap.StandIn
}

func standInsOf(shared *config.Document) map[Key]standIn {
	found := map[Key]standIn{}
	for _, entry := range shared.Entries {
		if description, isStandIn := wrap.ReadStandIn(entry); isStandIn {
			key := Key{description.Repository, description.Name}
			found[key] = standIn{entry: entry.Server(), description: description}
		}
	}
	return found
}

// needsOf lists the servers that an editor reaches through a stand-in: a repository's own, unless
// a global one hides them, and the global ones that are on in that repository alone.
func needsOf(env platform.Env, repositories []*repo.Repository, globals *config.Document) (needs []need) {
	for _, repository := range repositories {
		add := func(name string, spec wrap.Spec) {
			needs = append(needs, need{
				Key:       Key{repository.ID, name},
				folder:    folderOf(env, repository),
				panel:     wrap.PanelOf(spec.Server),
				variables: spec.Variables(env),
			})
		}
		for _, server := range repository.Servers() {
			if _, isHidden := globals.Lookup(server.Name); !isHidden {
				add(server.Name, server.Spec)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(repository.Record.Switches)) {
			global, _ := globals.Lookup(name)
			if repository.Record.Switches[name] && global.Server().Disabled {
				spec, _, _ := wrap.Read(global.Server()) // its start reports a damaged description
				spec.Server.Disabled = false
				add(name, spec)
			}
		}
	}
	return needs
}

// editStandIns gives each server of the repositories its stand-in, and removes the others.
func (d Derivation) editStandIns(data []byte, before, after []*repo.Repository, keepAll bool) ([]byte, error) {
	doc, err := config.Parse(data)
	if err != nil {
		return nil, err
	}
	program, err := wrap.Program(d.Env)
	if err != nil {
		return nil, err
	}
	earlierDoc := sharedAsStored(d.Env)
	existing := standInsOf(earlierDoc) // a change may have put a global server in the place of one
	maps.Copy(existing, standInsOf(doc))
	earlier := map[Key]need{}
	for _, n := range needsOf(d.Env, before, earlierDoc.Without(wrap.IsStandIn)) {
		earlier[n.Key] = n
	}
	staysDeleted := func(n need) bool {
		_, wasNeeded := earlier[n.Key]
		_, exists := existing[n.Key]
		_, isSharedByAll := existing[Key{Server: n.Server}]
		isDeletedInEditor := wasNeeded && !exists && !isSharedByAll
		return isDeletedInEditor && !d.Repair && !slices.Contains(d.Restored, n.Key)
	}

	needs := needsOf(d.Env, after, doc.Without(wrap.IsStandIn))
	kept := keptNames(doc, needs, keepAll)
	names := nameEntries(needs, existing, maps.Clone(kept))
	var settings []config.Setting
	for _, n := range slices.DeleteFunc(needs, staysDeleted) {
		name := names[n.Key]
		kept[name] = true
		current, _ := doc.Lookup(name)
		old := existing[n.Key]
		isInPlace := old.entry.Name == name && old.entry.SameMeaning(current.Server())
		isUnchanged := !d.Repair && n.equal(earlier[n.Key]) && n.panel.Equal(old.description.Wrote)
		// Writing an entry makes every editor start it again, so one that works is left as it is.
		isRight := platform.Exists(old.entry.Command) && d.entry(n, name, old.entry.Command, old).SameMeaning(old.entry)
		if !isInPlace || !isUnchanged && !isRight {
			settings = append(settings, config.Setting{Key: name, Raw: config.Encode(d.entry(n, name, program, old))})
		}
	}
	for _, entry := range doc.Entries {
		if !kept[entry.Name] {
			settings = append(settings, config.Setting{Key: entry.Name})
		}
	}
	return config.Set(data, []string{config.ServersKey}, settings...)
}

// sharedAsStored returns the shared file as it is on disk, before any change. One that is broken holds nothing.
func sharedAsStored(env platform.Env) *config.Document {
	data, _ := platform.ReadFile(env.LiveFiles()[0].Path)
	if doc := config.ParseLeniently(data); doc != nil {
		return doc
	}
	return &config.Document{}
}

// keptNames returns the entries that stay as they are: the person's own, and with keepAll the
// stand-ins that no readable record accounts for.
func keptNames(shared *config.Document, needs []need, keepAll bool) map[string]bool {
	isNeeded := map[Key]bool{}
	for _, n := range needs {
		isNeeded[n.Key] = true
	}
	kept := map[string]bool{}
	for _, entry := range shared.Entries {
		description, _ := wrap.ReadStandIn(entry)
		if !wrap.IsStandIn(entry) || keepAll && !isNeeded[Key{description.Repository, description.Name}] {
			kept[entry.Name] = true
		}
	}
	return kept
}

// entry returns the stand-in for a need. What the person has changed on the old one in an editor's
// panel stays, unless the record has changed the same setting since.
func (d Derivation) entry(n need, name, program string, old standIn) config.Server {
	description := d.describe(n.Server)
	description.Repository = n.Repository
	description.Wrote = n.panel
	if name != n.Server {
		description.EntryName = name
	}
	entry := description.Entry(program, n.variables)
	entry.Disabled = old.entry.Disabled
	entry.Timeout = old.entry.Timeout
	entry.AutoApprove = old.entry.AutoApprove
	wrap.PanelChange{From: old.description.Wrote, To: n.panel}.ApplyTo(&entry)
	return entry
}

func (d Derivation) describe(server string) wrap.StandIn {
	return wrap.StandIn{Name: server, Home: d.Env.StateDir(), Sessions: d.Env.SessionsDir()}
}

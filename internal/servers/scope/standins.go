package scope

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/lazy"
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

// EntryNames returns, by server, the names under which an editor lists a repository's servers.
func EntryNames(shared *config.Document, repository string) map[string]string {
	names := map[string]string{}
	for key, found := range standInsOf(shared) {
		if key.Repository == repository {
			names[key.Server] = found.entry.Name
		}
	}
	return names
}

// ServersByEntryName returns the server of each stand-in that has another name than its server.
func ServersByEntryName(env platform.Env) map[string]string {
	servers := map[string]string{}
	for key, found := range standInsOf(sharedAsStored(env)) {
		if found.entry.Name != key.Server {
			servers[found.entry.Name] = key.Server
		}
	}
	return servers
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

// folderOf returns the name of a repository's folder. One that has no place on record yet is
// getting its first server now, so it is the one around the working folder.
func folderOf(env platform.Env, repository *repo.Repository) string {
	if repository.Root != "" {
		return filepath.Base(repository.Root)
	}
	here, _ := repo.Locate(env)
	return filepath.Base(here.Root)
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

// nameEntries gives each stand-in its server's name if that is free, and adds the project's folder
// otherwise. A stand-in keeps its name for as long as another project has a server of that name.
func nameEntries(needs []need, existing map[Key]standIn, taken map[string]bool) map[Key]string {
	names := map[Key]string{}
	claim := func(n need, name string) {
		if names[n.Key] == "" && name != "" && !taken[name] {
			names[n.Key] = name
			taken[name] = true
		}
	}
	holders := map[string]int{}
	for _, n := range needs {
		holders[n.Server]++
	}
	for _, n := range needs {
		if holders[n.Server] == 1 {
			claim(n, n.Server)
		}
	}
	for _, n := range needs {
		claim(n, existing[n.Key].entry.Name)
	}
	for _, n := range needs {
		claim(n, n.Server)
	}
	for _, n := range needs {
		claim(n, n.withFolder())
		for number := 2; names[n.Key] == ""; number++ {
			claim(n, fmt.Sprintf("%s-%d", n.withFolder(), number))
		}
	}
	return names
}

var unfitForToolName = lazy.Pattern(`[^a-zA-Z0-9]+`)

// withFolder keeps the name short, because Cline hashes a tool's name of over 64 characters.
func (n need) withFolder() string {
	const longest = 12
	folder := unfitForToolName().ReplaceAllString(n.folder, "-")
	folder = strings.Trim(folder[:min(len(folder), longest)], "-")
	if folder == "" {
		folder = "project"
	}
	return n.Server + "-" + folder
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

// markSwitchedOff tells the proxy of each global server that some project has switched off to look
// at its window's project first.
func (d Derivation) markSwitchedOff(data []byte, repositories []*repo.Repository, keepAll bool) ([]byte, error) {
	doc, err := config.Parse(data)
	if err != nil {
		return nil, err
	}
	isOff := map[string]bool{}
	for _, repository := range repositories {
		for name, on := range repository.Record.Switches {
			isOff[name] = isOff[name] || !on
		}
	}
	mark := func(server *config.Server) error {
		if isOff[server.Name] {
			d.describe(server.Name).Describe(server)
		} else if !keepAll {
			wrap.Undescribe(server)
		}
		return nil
	}
	for _, entry := range doc.Entries {
		marked := entry.Server()
		_ = mark(&marked)
		if !wrap.IsWrapped(marked) || marked.SameMeaning(entry.Server()) {
			continue
		}
		if data, err = config.Update(data, entry.Name, mark); err != nil {
			return nil, err
		}
	}
	return data, nil
}

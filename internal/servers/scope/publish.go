package scope

import (
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
	"clinectl/platform"
)

// Derivation is the last step of every change: it makes the stand-ins and the plugin match the
// records of all repositories.
type Derivation struct {
	Env platform.Env
	// Enabled names the servers that the person switches on, also if their stand-in is off.
	Enabled []string
	// Renamed gives the old name of each renamed server, by its new one.
	Renamed map[string]string
	// BestEffort leaves a file that cannot be derived as it is, for a change that must not be held up.
	BestEffort bool

	repair bool // rewrite every stand-in, and not only those whose servers change
}

// After returns the changes that are to follow the given ones.
func (d Derivation) After(changes []store.Change) []store.Change {
	// The store runs edits in order, so each of these sees what the earlier ones have left.
	edited := map[string][]byte{}
	var derived []store.Change
	watched := map[string]bool{}
	for _, change := range changes {
		path := change.Path()
		if !repo.IsRecordPath(d.Env, path) || watched[path] {
			continue
		}
		watched[path] = true
		derived = append(derived, store.EditSettings(path, func(data []byte) ([]byte, error) {
			edited[path] = data
			return data, nil
		}))
	}
	if len(derived) == 0 && !IsSetUp(d.Env) {
		return nil
	}
	var isPluginNeeded bool
	shared := d.Env.LiveFiles()[0].Path
	editShared := store.EditSettings(shared, func(data []byte) ([]byte, error) {
		derived, needed, err := d.editShared(data, edited)
		isPluginNeeded = needed
		return d.orUnchanged(data, derived, live.Explain(shared, err))
	})
	editOwnPlugin := store.EditFile(PluginPath(d.Env), func(data []byte) ([]byte, error) {
		derived, err := editPlugin(d.Env, data, isPluginNeeded)
		return d.orUnchanged(data, derived, err)
	})
	return append(derived, editShared, editOwnPlugin)
}

func (d Derivation) orUnchanged(old, derived []byte, err error) ([]byte, error) {
	if err != nil && d.BestEffort {
		return old, nil
	}
	return derived, err
}

// RenewStandIns returns the shared file with the stand-ins that the records call for as they are.
func RenewStandIns(env platform.Env, shared []byte) ([]byte, error) {
	shared, _, err := Derivation{Env: env, repair: true}.editShared(shared, nil)
	return shared, err
}

// RenewPlugin returns the plugin that the records call for, or nil if they need none.
func RenewPlugin(env platform.Env, old []byte) ([]byte, error) {
	return editPlugin(env, old, IsSetUp(env))
}

// editShared takes the content of the records that have been edited, by path.
func (d Derivation) editShared(data []byte, edited map[string][]byte) (_ []byte, isNeeded bool, err error) {
	before, damaged := repo.All(d.Env)
	after := before
	if len(edited) > 0 {
		after, damaged = repo.AllWith(d.Env, edited)
	}
	data, err = d.editStandIns(data, d.needs(before), d.needs(after), len(damaged) > 0)
	return data, needsPlugin(after, damaged), err
}

// needsPlugin counts a damaged record too, since it may be restored.
func needsPlugin(repositories []*repo.Repository, damaged []error) bool {
	return len(damaged) > 0 || slices.ContainsFunc(repositories, func(r *repo.Repository) bool {
		return r.Record.NeedsPlugin()
	})
}

// need is what the servers of one name ask of their stand-in.
type need struct {
	holders   int
	approved  []string // by every project, so that one project's approval never covers another's tool
	variables []string
	timeout   float64
	enabled   bool // in some project
}

func (n need) equal(other need) bool {
	return n.holders == other.holders && n.timeout == other.timeout && n.enabled == other.enabled &&
		slices.Equal(n.approved, other.approved) && slices.Equal(n.variables, other.variables)
}

func (d Derivation) needs(repositories []*repo.Repository) map[string]need {
	needs := map[string]need{}
	for _, repository := range repositories {
		for _, server := range repository.Servers() {
			needs[server.Name] = needs[server.Name].with(d.Env, server.Spec)
		}
	}
	return needs
}

func (n need) with(env platform.Env, spec wrap.Spec) need {
	server := spec.Server
	if n.holders == 0 {
		n.approved = slices.Clone(server.AutoApprove)
	}
	n.holders++
	n.approved = slices.DeleteFunc(n.approved, func(tool string) bool {
		return !slices.Contains(server.AutoApprove, tool)
	})
	n.variables = append(n.variables, spec.Variables(env)...)
	slices.Sort(n.variables)
	n.variables = slices.Compact(n.variables)
	n.timeout = max(n.timeout, server.Timeout)
	n.enabled = n.enabled || !server.Disabled
	return n
}

// editStandIns leaves a name that the person's own server has. With keepAll it removes nothing,
// because a damaged record may still have servers.
func (d Derivation) editStandIns(data []byte, before, after map[string]need, keepAll bool) ([]byte, error) {
	doc, err := config.Parse(data)
	if err != nil {
		return nil, err
	}
	program, err := wrap.Program(d.Env)
	if err != nil {
		return nil, err
	}
	var settings []config.Setting
	for _, entry := range doc.Entries {
		if after[entry.Name].holders == 0 && !keepAll && wrap.IsStandIn(entry) {
			settings = append(settings, config.Setting{Key: entry.Name})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		entry, exists := doc.Lookup(name)
		wanted := after[name]
		isUnchanged := wanted.equal(before[name]) && !slices.Contains(d.Enabled, name) && !d.repair
		if exists && (!wrap.IsStandIn(entry) || isUnchanged) {
			continue
		}
		standIn := d.standIn(name, program, wanted)
		standIn.Disabled = standIn.Disabled || d.isOffInEditor(doc, name, before)
		if exists && d.repair {
			keepChoices(&standIn, entry.Server(), wanted)
		}
		if !exists || !standIn.SameMeaning(entry.Server()) {
			settings = append(settings, config.Setting{Key: name, Raw: config.Encode(standIn)})
		}
	}
	return config.Set(data, []string{config.ServersKey}, settings...)
}

func (d Derivation) standIn(name, program string, wanted need) config.Server {
	description := wrap.StandIn{Name: name, Home: d.Env.StateDir(), Sessions: d.Env.SessionsDir()}
	standIn := description.Entry(program, wanted.variables)
	standIn.Timeout = wanted.timeout
	standIn.AutoApprove = wanted.approved
	standIn.Disabled = !wanted.enabled
	return standIn
}

// isOffInEditor reports whether the person has switched a server off in an editor's panel.
func (d Derivation) isOffInEditor(shared *config.Document, name string, before map[string]need) bool {
	if slices.Contains(d.Enabled, name) {
		return false
	}
	if _, hasStandIn := shared.Lookup(name); !hasStandIn && d.Renamed[name] != "" {
		name = d.Renamed[name]
	}
	entry, _ := shared.Lookup(name)
	return entry.Server().Disabled && before[name].enabled
}

// keepChoices keeps what the person set in an editor, where that can mean only one server, and a
// clinectl that is still there.
func keepChoices(standIn *config.Server, current config.Server, wanted need) {
	standIn.Timeout = max(standIn.Timeout, current.Timeout)
	if wanted.holders == 1 {
		standIn.AutoApprove = current.AutoApprove
	}
	if platform.Exists(current.Command) {
		standIn.Command = current.Command
	}
}

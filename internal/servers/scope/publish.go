package scope

import (
	"cmp"
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
	"clinectl/platform"
)

// Publication is the last step of a change that may concern scope files: it makes the stand-ins and the plugin match them.
type Publication struct {
	Env     platform.Env
	Shared  string   // the path of Cline's shared file
	Roots   []string // the projects whose scope files the change edits
	Enabled []string // servers that the person switches on, also if they had switched the stand-in off in an editor
	Repair  bool     // rewrite every stand-in, and not only those whose servers change
}

// Changes returns the edits, which must come after all others of those files.
func (p Publication) Changes() []store.Change {
	// The store runs edits in order, so the later ones see what the earlier ones last found.
	edited, needed := map[string]*config.Document{}, false
	var changes []store.Change
	for _, root := range p.Roots {
		path := live.ScopeAt(p.Env, root).Path
		changes = append(changes, store.EditSettings(path, func(data []byte) (_ []byte, err error) {
			if data, err = tidy(data, root); err == nil {
				edited[path], err = config.Parse(data)
			}
			return data, live.Explain(path, err)
		}))
	}
	return append(changes, store.EditSettings(p.Shared, func(data []byte) (_ []byte, err error) {
		data, needed, err = p.editShared(data, edited)
		return data, live.Explain(p.Shared, err)
	}), store.EditFile(PluginPath(p.Env), func(data []byte) ([]byte, error) { return editPlugin(p.Env, data, needed) }))
}

// RenewStandIns returns the shared file with the stand-ins that the scope files call for as they are.
func RenewStandIns(env platform.Env, shared []byte) ([]byte, error) {
	shared, _, err := Publication{Env: env, Repair: true}.editShared(shared, nil)
	return shared, err
}

// RenewPlugin returns the plugin that the scope files call for, or nil if there are none.
func RenewPlugin(env platform.Env, old []byte) ([]byte, error) {
	return editPlugin(env, old, IsSetUp(env))
}

// editShared takes the scope files that have been edited, by path. It also reports whether any is left.
func (p Publication) editShared(data []byte, edited map[string]*config.Document) (_ []byte, needed bool, err error) {
	projects, damaged := All(p.Env)
	before := map[string]*config.Document{}
	for _, project := range projects {
		before[project.Path] = project.Whole
	}
	after := maps.Clone(before)
	maps.Copy(after, edited)
	maps.DeleteFunc(after, func(_ string, doc *config.Document) bool { return !doc.Root.Exists() })
	data, err = p.editStandIns(data, p.needs(before), p.needs(after), len(damaged) > 0)
	return data, len(after)+len(damaged) > 0, err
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

func (p Publication) needs(files map[string]*config.Document) map[string]need {
	needs := map[string]need{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		for _, entry := range files[path].Entries {
			spec, _, _ := wrap.Read(entry.Server())
			server, n := spec.Server, needs[entry.Name]
			if n.holders++; n.holders == 1 {
				n.approved = slices.Clone(server.AutoApprove)
			}
			n.approved = slices.DeleteFunc(n.approved, func(tool string) bool { return !slices.Contains(server.AutoApprove, tool) })
			n.variables = slices.Compact(slices.Sorted(slices.Values(append(n.variables, spec.Variables(p.Env)...))))
			n.timeout, n.enabled = max(n.timeout, cmp.Or(server.Timeout, host.DefaultTimeout)), n.enabled || !server.Disabled
			needs[entry.Name] = n
		}
	}
	return needs
}

// editStandIns leaves a name that the person's own server has. While a scope file is damaged, it removes nothing.
func (p Publication) editStandIns(data []byte, before, after map[string]need, keepAll bool) ([]byte, error) {
	doc, err := config.Parse(data)
	if err != nil {
		return nil, err
	}
	program, err := wrap.Program(p.Env)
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
		n, current, enabling := after[name], entry.Server(), slices.Contains(p.Enabled, name)
		if exists && (!wrap.IsStandIn(entry) || n.equal(before[name]) && !enabling && !p.Repair) {
			continue
		}
		wanted := wrap.StandIn{Name: name, Home: p.Env.StateDir(), Sessions: p.Env.SessionsDir()}.Entry(program, n.variables)
		wanted.Timeout, wanted.AutoApprove = n.timeout, n.approved
		wanted.Disabled = !n.enabled || current.Disabled && before[name].enabled && !enabling
		if exists && p.Repair {
			p.keepChoices(&wanted, current, n)
		}
		if !exists || !wanted.SameMeaning(current) {
			settings = append(settings, config.Setting{Key: name, Raw: config.Encode(wanted)})
		}
	}
	return config.Set(data, []string{config.ServersKey}, settings...)
}

// keepChoices keeps what the person set in an editor, where that can mean only one server, and a clinectl that is still there.
func (p Publication) keepChoices(wanted *config.Server, current config.Server, n need) {
	if wanted.Timeout = max(wanted.Timeout, current.Timeout); n.holders == 1 {
		wanted.AutoApprove = current.AutoApprove
	}
	if platform.Exists(current.Command) {
		wanted.Command = current.Command
	}
}

package servers

import (
	"cmp"

	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
)

// Selection names the servers that a command works on.
type Selection struct {
	Scope Scope
	Names []string
	All   bool
}

// Entries decodes the selected entries. All passes over those that Cline cannot read, and those
// of another project.
func (m Manager) Entries(selection Selection) ([]live.Entry, error) {
	if selection.All == (len(selection.Names) > 0) {
		return nil, diag.Usage("give the names of servers, or --all")
	}
	source, err := m.entrySource(selection.Scope)
	if err != nil {
		return nil, err
	}
	names := selection.Names
	if selection.All {
		names = ownFiles(source.files, selection.Scope).Names()
	}
	var entries []live.Entry
	seen := map[string]bool{}
	for _, name := range names {
		entry, err := source.decode(name)
		isUnusable := err != nil || entry.Command == "" && entry.URL == "" || source.files.IsStray(name)
		if seen[name] || selection.All && isUnusable {
			continue
		}
		if err := cmp.Or(source.checkKnown(name), err); err != nil {
			return nil, err
		}
		entries = append(entries, entry)
		seen[name] = true
	}
	return entries, nil
}

// entrySource is where the entries of one scope are read.
type entrySource struct {
	files      live.Files
	decode     func(name string) (live.Entry, error)
	checkKnown func(name string) error
}

func (m Manager) entrySource(in Scope) (entrySource, error) {
	if in == Project {
		p, err := project.Open(m.Env)
		if err != nil {
			return entrySource{}, err
		}
		checkKnown := func(name string) error { return p.Files().CheckKnown(name) }
		return entrySource{files: p.Files(), decode: p.Entry, checkKnown: checkKnown}, nil
	}
	files, err := m.filesOf(in)
	checkKnown := func(name string) error { return m.checkKnown(files, in, name) }
	return entrySource{files: files, decode: ownFiles(files, in).Entry, checkKnown: checkKnown}, err
}

// Entry decodes the entry that an edit in this scope starts from.
func (m Manager) Entry(in Scope, name string) (live.Entry, error) {
	entries, err := m.Entries(Selection{Scope: in, Names: []string{name}})
	if err != nil {
		return live.Entry{}, err
	}
	return entries[0], nil
}

// checkKnown refuses a name that the scope does not have, and says where it is if that is known.
func (m Manager) checkKnown(files live.Files, in Scope, name string) error {
	switch err := ownFiles(files, in).CheckKnown(name); {
	case err == nil:
		return nil
	case len(files.Holding(name)) > 0:
		return diag.Refuse("%q is a global server, which --scope local can only enable or disable", name).
			WithHint("leave the flag out, or add a local server under another name")
	default:
		return m.ExplainUnknown(name, err)
	}
}

// scopesOf says whose each named server is, and leaves out an unknown one.
// Another project's can be edited only from there.
func (m Manager) scopesOf(names ...string) (map[string]Scope, error) {
	files, err := m.Files()
	if err != nil {
		return nil, err
	}
	records := project.ReadRecords(m.Env)
	here, notHere := project.Open(m.Env)
	scopes := map[string]Scope{}
	for _, name := range names {
		holders := files.Holding(name)
		if len(holders) == 0 {
			if notHere == nil && m.File == "" && len(here.Files().Holding(name)) > 0 {
				scopes[name] = Project
			}
			continue
		}
		entry, _ := holders.Find(name)
		switch owner := records.Owner(holders[0].SettingsFile, entry); {
		case owner == "" && holders[0].IsScope():
			scopes[name] = Local
		case owner == "":
			scopes[name] = User
		case owner == m.root():
			scopes[name] = Project
		default:
			return nil, ofAnotherProject(name, owner)
		}
	}
	return scopes, nil
}

func ofAnotherProject(name, root string) error {
	return diag.Refuse("%q belongs to the project %s", name, root).WithHint("run the command with -C %s", diag.Shell(root))
}

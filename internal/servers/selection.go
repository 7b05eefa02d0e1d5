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

// Entries decodes the selected entries. All passes over those that Cline cannot read, and those scoped to another project.
func (m Manager) Entries(selection Selection) (entries []live.Entry, err error) {
	if selection.All == (len(selection.Names) > 0) {
		return nil, diag.Usage("give the names of servers, or --all")
	}
	var files live.Files
	var decode func(name string) (live.Entry, error)
	known := func(name string) error { return m.checkKnown(files, selection.Scope, name) }
	if selection.Scope == Project {
		p, err := project.Open(m.Env)
		if err != nil {
			return nil, err
		}
		files, decode, known = p.Files(), p.Entry, func(name string) error { return p.Files().CheckKnown(name) }
	} else {
		if files, err = m.filesOf(selection.Scope); err != nil {
			return nil, err
		}
		decode = ownFiles(files, selection.Scope).Entry
	}
	names := selection.Names
	if selection.All {
		names = ownFiles(files, selection.Scope).Names()
	}
	seen := map[string]bool{}
	for _, name := range names {
		entry, err := decode(name)
		if selection.All && (err != nil || entry.Command == "" && entry.URL == "" || files.IsStray(name)) || seen[name] {
			continue
		}
		if err = cmp.Or(known(name), err); err != nil {
			return nil, err
		}
		entries, seen[name] = append(entries, entry), true
	}
	return entries, nil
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

// scopesOf says whose each named server is, and leaves out an unknown one. Another project's can be edited only from there.
func (m Manager) scopesOf(names ...string) (map[string]Scope, error) {
	files, errFiles := m.Files()
	records, errRecords := project.ReadRecords(m.Env)
	if err := cmp.Or(errFiles, errRecords); err != nil {
		return nil, err
	}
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
		case notHere == nil && owner == here.Root:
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

package servers

import (
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// Edit is one change to one server. Put, Change, Remove, Switch and Rename make one.
type Edit struct {
	Name string

	put    *config.Server
	change func(*live.Entry) error
	// rewrite needs no decoded entry, so it works on a damaged one too.
	rewrite  func(data []byte) ([]byte, error)
	renameTo string
	remove   bool
	disables bool
	enables  bool

	acceptsTools bool            // the person accepts the tools that the check finds
	toolList     *probe.ToolList // what the server had when the caller started it
	local        bool            // it is made in the Local scope, though the request has none
	personal     bool            // see Personal
	onlyFor      host.Set        // it reaches the files of these hosts alone; nil for all
}

// Put saves a whole server.
func Put(server config.Server) Edit {
	return Edit{Name: server.Name, put: &server, acceptsTools: true}
}

// Change edits what an entry means, in each file that has it.
// The function runs more than once, so it must not ask or start anything.
func Change(name string, change func(*live.Entry) error) Edit {
	return Edit{Name: name, change: change}
}

// Personal keeps an edit out of the project's file, whatever the scope of the request.
// It is made after the other edits, so it may change a server that one of them adds.
func (e Edit) Personal() Edit {
	e.personal = true
	return e
}

// Seen passes on what the server had when the caller started it.
func (e Edit) Seen(toolList *probe.ToolList) Edit {
	e.toolList = toolList
	return e
}

// Remove deletes an entry, valid or not.
func Remove(name string) Edit { return Edit{Name: name, remove: true} }

// Switch disables or enables an entry, valid or not.
func Switch(name string, disabled bool) Edit {
	rewrite := func(data []byte) ([]byte, error) { return config.Switch(data, name, disabled) }
	return Edit{Name: name, rewrite: rewrite, disables: disabled, enables: !disabled}
}

// Rebind points a wrapped entry at this clinectl and its secrets, and wraps one that is not.
func Rebind(env platform.Env, name string) Edit {
	rewrite := func(data []byte) ([]byte, error) { return wrap.Wrap(env, data, name, nil) }
	return Edit{Name: name, rewrite: rewrite}
}

// WithLogin gives a server that is put the OAuth client that it came with.
func (e Edit) WithLogin(login config.Login) Edit {
	if login.Client != "" {
		e.change = func(entry *live.Entry) error {
			entry.Login.Client = login.Client
			return nil
		}
	}
	return e
}

// Rename gives an entry another name, and changes nothing else.
func Rename(from, to string) Edit {
	rewrite := func(data []byte) ([]byte, error) { return config.Rename(data, from, to) }
	return Edit{Name: from, renameTo: to, rewrite: rewrite}
}

// Each returns the same edit of several servers.
func Each(names []string, edit func(name string) Edit) []Edit {
	edits := make([]Edit, len(names))
	for i, name := range names {
		edits[i] = edit(name)
	}
	return edits
}

// Apply makes the edits in the text of one settings file. A name that is not there changes nothing.
func Apply(env platform.Env, data []byte, edits ...Edit) ([]byte, error) {
	return applyEdits(data, edits, func(data []byte, edit Edit) ([]byte, error) {
		return live.Update(env, data, edit.Name, edit.change)
	})
}

// entryUpdater makes the change of an edit. A project's file and Cline's settings hold an entry
// differently, so each has its own.
type entryUpdater func(data []byte, edit Edit) ([]byte, error)

func applyEdits(data []byte, edits []Edit, update entryUpdater) ([]byte, error) {
	data, err := putAndRemove(data, edits)
	if err != nil {
		return nil, err
	}
	byName := map[string][]Edit{}
	for _, edit := range edits {
		if edit.change != nil || edit.rewrite != nil {
			byName[edit.Name] = append(byName[edit.Name], edit)
		}
	}
	if len(byName) == 0 {
		return data, nil
	}
	names := slices.Collect(maps.Keys(byName))
	return config.EditEntries(data, names, func(name string, data []byte) ([]byte, error) {
		return editEntry(data, byName[name], update)
	})
}

// putAndRemove makes one pass for all new entries and one for all removed ones, so that the time
// of a large import grows only with its size.
func putAndRemove(data []byte, edits []Edit) (_ []byte, err error) {
	var added []config.Server
	var removed []string
	for _, edit := range edits {
		if edit.put != nil {
			added = append(added, *edit.put)
		} else if edit.remove {
			removed = append(removed, edit.Name)
		}
	}
	if len(removed) > 0 {
		if data, err = config.Remove(data, removed...); err != nil {
			return nil, err
		}
	}
	if len(added) == 0 {
		return data, nil
	}
	return config.Put(data, added...)
}

func editEntry(data []byte, edits []Edit, update entryUpdater) (_ []byte, err error) {
	for _, edit := range edits {
		if edit.change != nil {
			if data, err = update(data, edit); err != nil {
				return nil, err
			}
		}
		if edit.rewrite != nil {
			if data, err = edit.rewrite(data); err != nil {
				return nil, err
			}
		}
	}
	return data, nil
}

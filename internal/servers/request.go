package servers

import (
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// Scope says whose a server is, and where it works. With the zero value a new server is the User's, and any other is edited where it is.
type Scope string

// The scopes, by the names that --scope takes.
const (
	User    Scope = "user"    // the person's, in every project
	Local   Scope = "local"   // the person's, in this project alone
	Project Scope = "project" // the team's, in .cline/mcp.json
)

// IfTaken says what becomes of a new server whose name a file has already.
type IfTaken int

// The choices.
const (
	Refuse  IfTaken = iota
	Replace         // its entry gives way
	Keep            // that file keeps its entry, and the others get the server
)

// Request is a scope and the edits to make in it.
type Request struct {
	Scope   Scope
	Edits   []Edit
	IfTaken IfTaken
	// Cures are edits for this machine alone. They reach the live files after the scope's own.
	Cures []Edit

	NoVerify bool
	Secrets  *secrets.Batch // stored with the edits, or not at all; may be nil
	Hidden   redact.Known   // values that only the person or a listing calls secret
	// MayScope is the person's answer to setting up scopes, once they have been asked.
	MayScope *bool

	// Consent is the question to ask first, when someone else wrote the servers.
	Consent string
}

// SaveOptions are what the commands that describe a server have in common.
type SaveOptions struct {
	Scope           Scope
	NoVerify, Force bool
	SecretKeys      []string // the variables, headers, options or blanks whose values are secrets
}

// NewRequest starts a request that has no edits yet.
func (m Manager) NewRequest(opts SaveOptions) Request {
	request := Request{Scope: opts.Scope, NoVerify: opts.NoVerify, Secrets: m.NewSecrets()}
	if opts.Scope == Project {
		request.Secrets.Users = m.teamSecretUsers
	}
	if opts.Force {
		request.IfTaken = Replace
	}
	return request
}

// Edit is one change to one server. Put, Change, Remove, Switch and Rename make one.
type Edit struct {
	Name string

	put      *config.Server
	change   func(*live.Entry) error
	rewrite  func(data []byte) ([]byte, error) // needs no decoded entry, so it works on a damaged one
	renameTo string
	remove   bool
	disables bool
	enables  bool
	verify   bool
	accepts  bool           // the tools that the check finds are the ones that the person has accepted
	listing  *probe.Listing // what the server had when the caller started it
	onlyFor  host.Set       // it reaches the files of these hosts alone; nil for all
}

// Put saves a whole server, which is checked first.
func Put(server config.Server) Edit {
	return Edit{Name: server.Name, put: &server, verify: true, accepts: true}
}

// Change edits what an entry means, in each file that has it. It runs more than once, so it must not ask or start anything.
func Change(name string, change func(*live.Entry) error) Edit {
	return Edit{Name: name, change: change}
}

// Verified has the changed server checked before it is saved, as a new one is.
func (e Edit) Verified() Edit {
	e.verify = true
	return e
}

// Seen passes on what the server had when the caller started it.
func (e Edit) Seen(listing *probe.Listing) Edit {
	e.listing = listing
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
	return Edit{Name: name, rewrite: func(data []byte) ([]byte, error) { return wrap.Wrap(env, data, name, nil) }}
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
	return Edit{Name: from, renameTo: to, rewrite: func(data []byte) ([]byte, error) { return config.Rename(data, from, to) }}
}

// Each returns the same edit of several servers.
func Each(names []string, edit func(name string) Edit) []Edit {
	edits := make([]Edit, len(names))
	for i, name := range names {
		edits[i] = edit(name)
	}
	return edits
}

// Apply makes the edits in the text of one live file. A name that is not there changes nothing.
func Apply(env platform.Env, data []byte, edits ...Edit) ([]byte, error) {
	return applyEdits(data, edits, func(data []byte, edit Edit) ([]byte, error) { return live.Update(env, data, edit.Name, edit.change) })
}

// applyEdits leaves the changes of meaning to update, since a project's file and a live one hold an entry differently.
func applyEdits(data []byte, edits []Edit, update func([]byte, Edit) ([]byte, error)) (_ []byte, err error) {
	// New and removed entries go in one pass each, so that a large import stays linear.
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
		data, err = config.Remove(data, removed...)
	}
	if err == nil && len(added) > 0 {
		data, err = config.Put(data, added...)
	}
	byName := map[string][]Edit{}
	for _, edit := range edits {
		if edit.change != nil || edit.rewrite != nil {
			byName[edit.Name] = append(byName[edit.Name], edit)
		}
	}
	if err != nil || len(byName) == 0 {
		return data, err
	}
	return config.EditEntries(data, slices.Collect(maps.Keys(byName)), func(name string, data []byte) (_ []byte, err error) {
		for _, edit := range byName[name] {
			if err == nil && edit.change != nil {
				data, err = update(data, edit)
			}
			if err == nil && edit.rewrite != nil {
				data, err = edit.rewrite(data)
			}
		}
		return data, err
	})
}

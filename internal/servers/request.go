package servers

import (
	"slices"

	"clinectl/internal/redact"
	"clinectl/internal/secrets"
)

// Scope says whose a server is, and where it works. With the zero value a new server is the
// User's, and any other is edited where it is.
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
	Replace         // the old entry gives way
	Keep            // that file keeps its entry, and the other files get the server
)

// Requirement is what the check demands of a changed server before it may be saved.
// Every changed server is checked, whatever the requirement.
type Requirement int

// The requirements.
const (
	// NoWorse demands that the server still works wherever it worked before.
	NoWorse Requirement = iota
	// Working demands that it works on some host. It is for a server that the person describes.
	Working
	// Proven demands both, and that the server does not wait for a login. It is for a change that
	// the person did not ask for by name.
	Proven
	// Nothing only reports what is wrong. It is for a way back, which must always be open.
	Nothing
)

// Request is a scope and the edits to make in it.
type Request struct {
	Scope   Scope
	Edits   []Edit
	IfTaken IfTaken

	// Questions are asked before anything is started.
	Questions []Question
	// MayScope is the person's answer to setting up scopes, once they have been asked.
	MayScope *bool

	NoVerify bool
	Require  Requirement
	// SkipFailing leaves a server that fails the check as it is, and saves the others.
	SkipFailing bool
	// BeforeConsent keeps the check from starting a server that Cline does not run yet.
	BeforeConsent bool
	// IgnoreChoices leaves new servers without what the person chose in setup.
	IgnoreChoices bool

	Credentials Credentials
	Secrets     *secrets.Batch // stored with the edits, or not at all; may be nil
	Hidden      redact.Known   // values that only the person or a listing calls secret
	listed      []string       // those of Hidden that a listing or a client's file declares secret
}

// SaveOptions are what the commands that describe a server have in common.
type SaveOptions struct {
	Scope           Scope
	NoVerify, Force bool
	SecretKeys      []string // the variables, headers, options or blanks whose values are secrets
}

// NewRequest starts the request of a command that describes a server. It has no edits yet.
func (m Manager) NewRequest(opts SaveOptions) Request {
	request := Request{
		Scope:       opts.Scope,
		NoVerify:    opts.NoVerify,
		Require:     Working,
		Credentials: StoreIfProxied,
		Secrets:     m.newSecretsIn(opts.Scope),
	}
	if opts.Force {
		request.IfTaken = Replace
	}
	return request
}

// whereTheyAre returns the request that makes each edit in the scope that its server has.
func (m Manager) whereTheyAre(edits []Edit) (Request, error) {
	var shared []string
	for _, edit := range edits {
		if !edit.personal {
			shared = append(shared, edit.Name)
		}
	}
	if len(shared) == 0 {
		return Request{Edits: edits}, nil
	}
	scopes, err := m.scopesOf(shared...)
	if err != nil {
		return Request{}, err
	}
	request := Request{Edits: slices.Clone(edits)}
	if !slices.ContainsFunc(shared, func(name string) bool { return scopes[name] == Project }) {
		return request, nil
	}
	request.Scope = Project
	for i, edit := range edits {
		if scopes[edit.Name] != Project {
			request.Edits[i] = edit.Personal()
		}
	}
	return request, nil
}

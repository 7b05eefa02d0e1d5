// Package wrap is the stored format of an entry that runs through the proxy. Such an entry starts
// "clinectl mcp proxy", and describes the real server in one environment variable.
package wrap

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/secrets"
	"clinectl/platform"
)

// Variable holds the description in a wrapped entry's env.
const Variable = "CLINECTL_PROXY"

// forwardPrefix starts the variables through which an extension hands the proxy a variable of the editor's.
const forwardPrefix = "CLINECTL_ENV_"

const version = 1

// Spec is what a wrapped entry means.
type Spec struct {
	Server  config.Server // with its references unresolved
	Options Options
	Home    string // the state folder that holds its secrets and its remembered lists; Outer sets it
	Token   string // the access token of a login that Cline keeps, where the proxy starts an entry that is not wrapped
	Saved   bool   // it is an entry of some file, so that there is someone to remember things for

	entry    string            // the entry that unwrap restores; empty for a server that never had one
	verbatim bool              // the entry's own layout counts, because the file's style would not give it back
	proxyEnv map[string]string // for the proxy of a remote server: HTTPS_PROXY and the like
	inFile   *config.Server    // Server, with what was added to the outer entry by hand
}

// IsWrapped reports whether the entry runs through the proxy, even if its description cannot be read.
// An entry that starts anything else is not, whatever its description claims.
func IsWrapped(outer config.Server) bool {
	// A program that is gone starts nothing, and was this one under another name.
	if !isDescribed(outer) {
		return false
	}
	isGone := filepath.IsAbs(outer.Command) && !platform.Exists(outer.Command)
	return isClinectl(outer.Command) || isGone
}

func isDescribed(outer config.Server) bool {
	_, described := outer.Env[Variable]
	return described && slices.Equal(outer.Args, proxyArgs())
}

func proxyArgs() []string { return []string{"mcp", "proxy"} }

// Read returns what an entry means. For one that is not wrapped, or on an error, Spec.Server is outer.
func Read(outer config.Server) (spec Spec, wrapped bool, err error) {
	if !IsWrapped(outer) {
		return Spec{Server: outer}, false, nil
	}
	if spec, err = Decode(outer.Env[Variable]); err != nil {
		return Spec{Server: outer}, true, err
	}
	inner := &spec.Server
	inner.Name = outer.Name
	inner.Timeout = outer.Timeout
	inner.Disabled = outer.Disabled
	inner.AutoApprove = outer.AutoApprove
	// What was added to the outer entry by hand reaches a started server through the proxy.
	added := maps.Clone(outer.Env)
	maps.DeleteFunc(added, func(name, _ string) bool { return isOwnVariable(name) })
	if inner.Type != config.Stdio {
		spec.proxyEnv = added
		return spec, true, nil
	}
	if len(added) > 0 {
		maps.Copy(added, inner.Env)
		inner.Env = added
	}
	inner.Cwd = cmp.Or(inner.Cwd, outer.Cwd)
	return spec, true, nil
}

// Inner sees through a wrapped entry. Any other, and one whose description cannot be read, comes back as it is.
func Inner(outer config.Server) config.Server {
	spec, _, _ := Read(outer)
	return spec.Server
}

// Outer returns the entry that runs spec through the proxy on this machine.
func Outer(env platform.Env, spec Spec) (config.Server, error) {
	inner := spec.Server
	if err := validateReferences(inner); err != nil {
		return config.Server{}, err
	}
	if inner.Command == "" && inner.URL == "" {
		return config.Server{}, diag.Refuse("the server %q has neither a command nor a URL", inner.Name).
			WithHint("see what is wrong with: clinectl doctor")
	}
	program, err := Program(env)
	if err != nil {
		return config.Server{}, err
	}
	stored := description{Version: version, Options: spec.Options, Verbatim: spec.verbatim}
	options := spec.Options.Effective()
	if len(spec.Secrets()) > 0 || options.OnDemand {
		stored.Home = env.StateDir()
	}
	if owner := OwnerOf(inner); len(spec.Secrets()) > 0 && owner != secrets.Person {
		stored.Owner = owner
	}
	if options.Tools == Index {
		stored.Approved = inner.AutoApprove
	}
	text, err := encode(stored, spec)
	if err != nil {
		return config.Server{}, err
	}
	variables := map[string]string{Variable: text}
	maps.Copy(variables, spec.proxyEnv)
	forward(variables, spec.Variables(env)...)
	return config.Server{
		Name: inner.Name, Type: config.Stdio, Command: program, Args: proxyArgs(), Env: variables,
		Timeout: cmp.Or(inner.Timeout, host.DefaultTimeout), Disabled: inner.Disabled, AutoApprove: inner.AutoApprove,
	}, nil
}

// Secrets returns the names of the secrets that the server refers to, and of the one that holds its login.
func (spec Spec) Secrets() []string {
	if spec.Options.Login != "" {
		return append(SecretNames(spec.Server), spec.Options.Login)
	}
	return SecretNames(spec.Server)
}

// StartedBy takes in what the description cannot know of outer, the entry that holds it.
func (spec Spec) StartedBy(outer config.Server) Spec {
	if whole, wrapped, err := Read(outer); wrapped && err == nil {
		spec.Server.Name = outer.Name
		spec.Server.Timeout = outer.Timeout
		spec.Server.AutoApprove = outer.AutoApprove
		spec.inFile = &whole.Server
	}
	return spec
}

// Identity returns the server under which things are remembered.
func (spec Spec) Identity() config.Server { return *cmp.Or(spec.inFile, &spec.Server) }

// StateDir returns the state folder in which the proxy looks for what belongs to this entry.
func (spec Spec) StateDir(env platform.Env) string { return cmp.Or(spec.Home, env.StateDir()) }

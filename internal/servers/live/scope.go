package live

import (
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/repo"
	"clinectl/platform"
)

// ScopeTarget marks the view of a repository's servers among the files.
const ScopeTarget = "scope"

func recordFile(identity repo.Identity) platform.SettingsFile {
	return platform.SettingsFile{
		Path:   identity.Path(),
		Target: ScopeTarget,
		Hosts:  host.TellsProject,
		Exists: platform.Exists(identity.Path()),
	}
}

// ViewOf returns the servers that work in one repository alone, as a file like the others.
func ViewOf(repository *repo.Repository) File {
	view := File{SettingsFile: recordFile(repository.Identity), Data: repository.View(), Repo: repository}
	doc, err := config.Parse(view.Data)
	if err != nil {
		doc = &config.Document{} // the view joins two files, so it can exceed a limit that each one meets
	}
	view.Whole = doc
	view.Doc = doc
	return view
}

// WithView returns the files with the view of a repository, in place of any other.
func (files Files) WithView(repository *repo.Repository) Files {
	// The view goes second, because the order of the files decides which entry hides which.
	withView := slices.Insert(files.Global(), 1, ViewOf(repository))
	return Of(withView...)
}

// IsScope reports whether the file is the view of a repository's servers.
func (file File) IsScope() bool { return file.Target == ScopeTarget }

// Scope returns the view of a repository's servers, if it is among the files.
func (files Files) Scope() (File, bool) {
	if i := slices.IndexFunc(files, File.IsScope); i >= 0 {
		return files[i], true
	}
	return File{}, false
}

// Global returns the files that apply in every project.
func (files Files) Global() Files {
	return slices.DeleteFunc(slices.Clone(files), File.IsScope).applyPrecedence()
}

// IsScoped reports whether a name belongs to some repository, so that no global file is meant to
// have it.
func (files Files) IsScoped(name string) bool {
	return slices.ContainsFunc(files, func(file File) bool {
		entry, found := file.Whole.Lookup(name)
		return found && (file.IsScope() || wrap.IsStandIn(entry))
	})
}

// IsStray reports whether a name belongs to another project's server, and shows here only because
// it is in the file of a host that cannot tell projects apart.
func (files Files) IsStray(name string) bool {
	holders := files.Holding(name)
	if len(holders) == 0 || holders.Hosts().Overlaps(host.TellsProject) {
		return false
	}
	return files.IsScoped(name)
}

// Switch returns whether a repository has enabled or disabled a global server for itself.
// If it has done neither, set is false.
func (file File) Switch(name string) (on, set bool) {
	if file.Repo == nil {
		return false, false
	}
	return file.Repo.Switch(name)
}

// AsStarted returns an entry as it runs. A repository's servers all run through the proxy.
func (file File) AsStarted(env platform.Env, server config.Server) config.Server {
	if !file.IsScope() {
		return server
	}
	spec, _, err := wrap.Read(server)
	if err != nil {
		return server
	}
	if outer, err := wrap.Outer(env, spec); err == nil {
		return outer
	}
	return server
}

// applyPrecedence sets each file's Doc to the entries that count in the working folder. It leaves out:
//   - stand-ins;
//   - a repository's server that has the name of a global one, because the global one wins;
//   - an entry of the legacy extension that has the name of a repository's server but starts
//     something else, because it belongs to another project.
func (files Files) applyPrecedence() Files {
	scoped := &config.Document{}
	for i, file := range files {
		files[i].Doc = file.Whole.Without(func(entry config.Entry) bool {
			if file.IsScope() && i > 0 {
				_, isGlobal := files[0].Doc.Lookup(entry.Name)
				return isGlobal
			}
			if wrap.IsStandIn(entry) {
				return true
			}
			ours, isScoped := scoped.Lookup(entry.Name)
			if !isScoped {
				return false
			}
			ourServer := wrap.Inner(ours.Server())
			return !ourServer.SameLaunch(wrap.Inner(entry.Server()))
		})
		if file.IsScope() {
			scoped = files[i].Doc
		}
	}
	return files
}

// IsOn reports whether the server of this name is switched on in the working folder.
func (files Files) IsOn(name string) bool {
	holders := files.Holding(name)
	if len(holders) == 0 {
		return false
	}
	entry, _ := holders[0].Doc.Lookup(name)
	if holders[0].IsScope() {
		return !entry.Server().Disabled
	}
	scope, _ := files.Scope()
	if on, set := scope.Switch(name); set {
		return on
	}
	return !entry.Server().Disabled
}

package live

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// A scope file holds the servers that work in one project alone: the project's own, once accepted, and the person's local ones.
// It has the form of Cline's settings, so every command can treat it as one more live file. Only clinectl reads it.
const (
	ScopeTarget  = "scope"
	ScopeVersion = 1
	// SwitchesKey holds, by name, whether a global server is on in this project.
	SwitchesKey = "switches"
)

// ScopesDir returns the folder of the scope files.
func ScopesDir(env platform.Env) string { return filepath.Join(env.StateDir(), "scopes") }

// ProjectKey names a project's files in clinectl's state folder.
func ProjectKey(root string) string {
	sum := sha256.Sum256([]byte(root))
	return hex.EncodeToString(sum[:16])
}

// ScopeAt returns the scope file of the project at root, a path without links. It need not exist.
func ScopeAt(env platform.Env, root string) platform.SettingsFile {
	path := filepath.Join(ScopesDir(env), ProjectKey(root)+".json")
	return platform.SettingsFile{Path: path, Target: ScopeTarget, Hosts: host.TellsProject, Exists: platform.Exists(path)}
}

// ScopeRoot returns the project whose scope holds in the working folder, if that is in one.
// Outside a repository it is the nearest folder that has a scope file.
func ScopeRoot(env platform.Env) (root string, ok bool) {
	if resolved, err := filepath.EvalSymlinks(env.Dir); err == nil {
		env.Dir = resolved
	}
	root, ok = env.ProjectRoot()
	for dir := env.Dir; ok && dir != filepath.Dir(dir) && !platform.SameFile(dir, env.Home()); dir = filepath.Dir(dir) {
		if ScopeAt(env, dir).Exists {
			return dir, true
		}
		if platform.Exists(filepath.Join(dir, ".git")) {
			break
		}
	}
	return root, ok
}

// WithScope returns the live files with the scope file of the project at root, in place of any other.
func WithScope(env platform.Env, files []platform.SettingsFile, root string) []platform.SettingsFile {
	files = slices.DeleteFunc(slices.Clone(files), func(file platform.SettingsFile) bool { return file.Target == ScopeTarget })
	return slices.Insert(files, 1, ScopeAt(env, root))
}

// IsScope reports whether the file is a scope file.
func (file File) IsScope() bool { return file.Target == ScopeTarget }

// Scope returns the scope file, if it is among the files.
func (files Files) Scope() (File, bool) {
	if i := slices.IndexFunc(files, File.IsScope); i >= 0 {
		return files[i], true
	}
	return File{}, false
}

// Global returns the files that hold in every project.
func (files Files) Global() Files {
	return slices.DeleteFunc(slices.Clone(files), File.IsScope).masked()
}

// IsScoped reports whether a name belongs to some project's scope, so that no global file is meant to have it.
func (files Files) IsScoped(name string) bool {
	return slices.ContainsFunc(files, func(file File) bool {
		entry, ok := file.Whole.Lookup(name)
		return ok && (file.IsScope() || wrap.IsStandIn(entry))
	})
}

// IsStray reports whether all that is here of a name is another project's server, in the file of a host that cannot tell projects apart.
func (files Files) IsStray(name string) bool {
	holders := files.Holding(name)
	return len(holders) > 0 && !holders.Hosts().Overlaps(host.TellsProject) && files.IsScoped(name)
}

// Switch returns what a scope file says of a global server: whether it is on here, and whether it says so at all.
func (file File) Switch(name string) (on, set bool) {
	if file.Whole == nil {
		return false, false
	}
	value := config.Field(config.Field(file.Whole.Root, SwitchesKey), name)
	return value.Bool(), value.IsBool()
}

// AsStarted returns an entry as it runs. Those of a scope file all run through the proxy.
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

// masked leaves each file with the entries that count here. Stand-ins do not. A global server hides a scoped one of its name,
// and a scoped one hides an editor's entry that starts something else, which is another project's.
func (files Files) masked() Files {
	scoped := &config.Document{}
	for i, file := range files {
		files[i].Doc = file.Whole.Without(func(entry config.Entry) bool {
			if file.IsScope() && i > 0 {
				_, global := files[0].Doc.Lookup(entry.Name)
				return global
			}
			ours, isScoped := scoped.Lookup(entry.Name)
			return wrap.IsStandIn(entry) || isScoped && !wrap.Inner(ours.Server()).SameLaunch(wrap.Inner(entry.Server()))
		})
		if file.IsScope() {
			scoped = files[i].Doc
		}
	}
	return files
}

// checkScope refuses a scope file that a later clinectl wrote.
func checkScope(file File) error {
	if version := config.Field(file.Whole.Root, "version").Int(); file.IsScope() && version > ScopeVersion {
		return diag.Fail("%s has format version %d, and this clinectl reads %d", file.Path, version, ScopeVersion).
			WithHint("upgrade clinectl")
	}
	return nil
}

// IsOn reports whether the server of this name is switched on in the working folder.
func (files Files) IsOn(name string) bool {
	holders := files.Holding(name)
	if len(holders) == 0 {
		return false
	}
	entry, _ := holders[0].Doc.Lookup(name)
	scope, _ := files.Scope()
	if holders[0].IsScope() {
		standIn, _ := files[0].Whole.Lookup(name) // the switch in an editor's panel
		return !entry.Server().Disabled && !standIn.Server().Disabled
	}
	if on, set := scope.Switch(name); set {
		return on
	}
	return !entry.Server().Disabled
}

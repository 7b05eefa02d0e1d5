package project

import (
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/wrap"
)

// Two teams can commit the same name for different secrets. So a person may store a value for one repository,
// under the name with a suffix. The live entries then refer to that, and the project's file stays as it is.

// secretSuffix is the same in each worktree, and names the repository for whoever reads secret list.
func (p *Project) secretSuffix() string {
	if p.suffix == "" {
		folder := gitFolder(p.Root)
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			folder = resolved
		}
		name := secrets.NamePart(filepath.Base(filepath.Dir(folder)))
		p.suffix = "." + name[:min(len(name), 16)] + "-" + digest(folder)[:8]
	}
	return p.suffix
}

// SecretNames returns the secrets that the project's file refers to.
func (p *Project) SecretNames() (names []string) {
	for _, entry := range p.Doc.Entries {
		names = append(names, wrap.SecretNames(entry.Server())...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// LocalSecret returns the name under which this repository's own value of a secret is kept.
func (p *Project) LocalSecret(name string) string { return name + p.secretSuffix() }

// UseLocalSecret makes the servers refer to LocalSecret from now on, for a value that is about to be stored.
func (p *Project) UseLocalSecret(name string) { p.storedSecrets()[p.LocalSecret(name)] = true }

// SecretFor returns the stored secret that a name in the project's file stands for.
func (p *Project) SecretFor(name string) string {
	if local := p.LocalSecret(name); p.storedSecrets()[local] {
		return local
	}
	return name
}

func (p *Project) storedSecrets() map[string]bool {
	if p.stored == nil {
		p.stored = map[string]bool{}
		names, _ := secrets.Store{Env: p.env}.Names() // a sync reports a store that cannot be read before it writes
		for _, name := range names {
			p.stored[name] = true
		}
	}
	return p.stored
}

// WithLocalSecrets returns a server of the project's file that refers to this repository's own values, where it has them.
func (p *Project) WithLocalSecrets(server config.Server) config.Server {
	return wrap.RenameSecrets(server, p.SecretFor)
}

func (p *Project) withSharedSecrets(server config.Server) config.Server {
	return wrap.RenameSecrets(server, func(name string) string { return strings.TrimSuffix(name, p.secretSuffix()) })
}

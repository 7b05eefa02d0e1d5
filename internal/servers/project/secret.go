package project

import (
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/lazy"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/platform"
)

// LocalSecrets are the values that a person keeps for one repository, because two teams can commit one name for different
// secrets. Each is stored under the name with a suffix. The live entries refer to that, and the project's file stays as it is.
type LocalSecrets struct {
	suffix string // the same in each worktree
	stored *secrets.Batch
	chosen map[string]bool // about to be stored
}

var localSuffix = lazy.Pattern(`\.in-[\w-]*-[0-9a-f]{8}$`)

// SecretsOf returns those of the repository at root. It reads none of the project's files, so a damaged one cannot mislead it.
func SecretsOf(env platform.Env, root string) LocalSecrets {
	folder := gitFolder(root)
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	name := strings.ReplaceAll(secrets.NamePart(filepath.Base(filepath.Dir(folder))), ".", "-")
	return LocalSecrets{
		suffix: ".in-" + name[:min(len(name), 16)] + "-" + digest(folder)[:8],
		stored: &secrets.Batch{Store: secrets.Store{Env: env}}, chosen: map[string]bool{},
	}
}

// Name returns the name under which the repository's own value of a secret is kept.
func (l LocalSecrets) Name(shared string) string { return shared + l.suffix }

// Choose makes a secret count as local before its value is stored.
func (l LocalSecrets) Choose(shared string) { l.chosen[shared] = true }

// For returns the stored secret that a name in the project's file stands for.
func (l LocalSecrets) For(shared string) string {
	// A store that cannot be read is reported before a sync writes.
	if missing, err := l.stored.Missing(l.Name(shared)); l.chosen[shared] || err == nil && len(missing) == 0 {
		return l.Name(shared)
	}
	return shared
}

// Bind returns a server of the project's file that refers to the repository's own values, where it has them.
func (l LocalSecrets) Bind(server config.Server) config.Server {
	return wrap.RenameSecrets(server, l.For)
}

// withSharedSecrets undoes Bind, of this repository or another.
func withSharedSecrets(server config.Server) config.Server {
	return wrap.RenameSecrets(server, func(name string) string { return localSuffix().ReplaceAllString(name, "") })
}

// RefersTo reports whether a server in the project's file refers to a secret.
func (p *Project) RefersTo(secret string) bool {
	return slices.ContainsFunc(p.Doc.Entries, func(entry config.Entry) bool {
		return slices.Contains(wrap.SecretNames(entry.Server()), secret)
	})
}

// EachParked visits the servers that have left a project's live files, and that get these secrets again when they return.
func (r Records) EachParked(visit func(root, server string, secrets []string)) {
	for _, known := range r.all {
		for _, servers := range known.Live {
			for name, side := range servers {
				if side.Parked != nil {
					visit(known.Root, name, side.Parked.Secrets)
				}
			}
		}
	}
}

// Package project makes .cline/mcp.json work, which no Cline host reads: once the person has accepted the project's
// servers, it copies them into the project's scope file or the global files, and remembers which are the project's.
package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/policy"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
	"clinectl/platform"
)

// FileName is the project's settings file, below its root.
const FileName = ".cline/mcp.json"

// Project is a project's servers, with what clinectl remembers of it and of the other projects.
type Project struct {
	Root string // with links resolved, so that one folder is one project
	Path string // of FileName
	Doc  *config.Document
	// Scoped says where a sync puts the servers for the hosts that can tell projects apart: in the scope file, or the shared one.
	Scoped bool
	// Policy is what the team allows. A server that breaks it is not synced.
	Policy  policy.Policy
	Secrets LocalSecrets

	env        platform.Env
	data       []byte
	records    Records
	everywhere bool // the person has chosen to keep the servers global
}

// ErrNone is the cause of Open's error in the home folder.
var ErrNone = errors.New("the home folder is not a project")

// Open reads the project around the working folder. A missing file holds no servers.
func Open(env platform.Env) (*Project, error) {
	p, err := OpenEmpty(env)
	if err != nil {
		return nil, err
	}
	if err := store.CheckInside(filepath.Dir(filepath.Dir(p.Path)), p.Path); err != nil {
		return nil, err
	}
	data, err := platform.ReadFile(p.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.ReadError(p.Path, err)
	}
	return p, p.load(data)
}

// OpenEmpty is Open as if the project had no servers, whatever its file holds. Syncing it removes them all.
func OpenEmpty(env platform.Env) (*Project, error) {
	root, ok := env.ProjectRoot()
	if !ok {
		return nil, diag.Refuse("%w", ErrNone).WithHint("change to the project's folder, or name it with -C")
	}
	records, err := ReadRecords(env)
	if err != nil {
		return nil, err
	}
	p := &Project{Root: root, Path: filepath.Join(root, FileName), Doc: &config.Document{}, env: env, records: records}
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		p.Root = resolved
	}
	p.Secrets = SecretsOf(env, p.Root)
	p.everywhere = records.of(p.Root).Everywhere
	p.Scoped = !p.everywhere
	return p, nil
}

func (p *Project) load(data []byte) (err error) {
	p.data = data
	if p.Doc, err = config.Parse(data); err != nil {
		return live.Explain(p.Path, err)
	}
	// Taking this for "no servers" would remove them all over a misspelled key.
	if !p.Doc.Servers.Exists() && len(config.Members(p.Doc.Root)) > 0 {
		return live.Explain(p.Path, fmt.Errorf("the file has no %q object", config.ServersKey))
	}
	return nil
}

// Exists reports whether the project has its file.
func (p *Project) Exists() bool { return p.data != nil }

// Files returns the project's file in the form that looks names up.
func (p *Project) Files() live.Files {
	return live.Files{{SettingsFile: platform.SettingsFile{Path: p.Path, Exists: p.Exists()}, Data: p.data, Doc: p.Doc, Whole: p.Doc}}
}

// IsFile reports whether path is some project's file. Nothing may be started from one: consent is sync's to get.
func IsFile(path string) bool {
	return strings.HasSuffix(strings.ToLower(filepath.ToSlash(path)), "/"+FileName)
}

// Edit plans an edit of the project's file. From then on p stands for the edited file.
func (p *Project) Edit(edit func(data []byte) ([]byte, error)) (store.Change, error) {
	before := p.data
	after, err := edit(before)
	if err != nil {
		return store.Change{}, live.Explain(p.Path, err)
	}
	change := store.EditSettings(p.Path, func(current []byte) ([]byte, error) {
		// What is synced was worked out from these bytes, and consent covers no others.
		if !bytes.Equal(current, before) {
			return nil, diag.Refuse("%s changed while clinectl was working; nothing was changed", p.Path).WithHint("run the command again")
		}
		return after, nil
	})
	return change.WithNewMode(0o644), p.load(after)
}

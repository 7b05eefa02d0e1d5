// Package project makes .cline/mcp.json work, which Cline does not read. Once the person has
// accepted the team's servers, it notes them in the repository's record, and copies them into those
// of Cline's files that have to hold them globally.
package project

import (
	"bytes"
	"path/filepath"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/policy"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
	"clinectl/platform"
)

// FileName is the project's settings file, below its root.
const FileName = repo.TeamFileName

// ErrNone is the cause of Open's error in the home folder.
var ErrNone = repo.ErrNone

// Project is a checkout's team file, with the records of its repository and of all the others.
type Project struct {
	*repo.Repository
	// Scoped says where a sync puts the servers for the hosts that can tell projects apart: in the
	// repository's record, or else in Cline's shared file.
	Scoped bool
	// Policy is what the team allows. A server that breaks it is not synced.
	Policy policy.Policy

	env        platform.Env
	records    Records
	removesAll bool // also the servers that only other worktrees declare
}

// Open reads the project around the working folder. A missing file holds no servers.
func Open(env platform.Env) (*Project, error) {
	p, err := open(env)
	if err != nil {
		return nil, err
	}
	return p, live.Explain(p.Team.Path, p.Team.Err)
}

// OpenEmpty is Open as if no worktree had servers, whatever its file holds.
// Syncing it removes them all.
func OpenEmpty(env platform.Env) (*Project, error) {
	p, err := open(env)
	if err != nil {
		return nil, err
	}
	p.Team = repo.ParseTeamFile(p.Team.Path, nil)
	p.removesAll = true
	return p, nil
}

func open(env platform.Env) (*Project, error) {
	repository, err := repo.Open(env)
	if err != nil {
		return nil, err
	}
	return &Project{
		Repository: repository,
		Scoped:     !repository.Record.Everywhere,
		env:        env,
		records:    ReadRecords(env),
	}, nil
}

// Exists reports whether the project has its file.
func (p *Project) Exists() bool { return p.Team.Data != nil }

// Files returns the project's file in the form that looks names up.
func (p *Project) Files() live.Files {
	file := platform.SettingsFile{Path: p.Team.Path, Exists: p.Exists()}
	return live.Files{{SettingsFile: file, Data: p.Team.Data, Doc: p.Team.Doc, Whole: p.Team.Doc}}
}

// IsFile reports whether path is some project's file. Nothing may be started from one, because
// only sync gets consent.
func IsFile(path string) bool {
	return strings.HasSuffix(strings.ToLower(filepath.ToSlash(path)), "/"+FileName)
}

// EditFile plans an edit of the project's file. From then on p stands for the edited file.
func (p *Project) EditFile(edit func(data []byte) ([]byte, error)) (store.Change, error) {
	path := p.Team.Path
	before := p.Team.Data
	after, err := edit(before)
	if err != nil {
		return store.Change{}, live.Explain(path, err)
	}
	change := store.EditSettings(path, func(current []byte) ([]byte, error) {
		// What is synced was worked out from these bytes, and consent covers no others.
		if !bytes.Equal(current, before) {
			return nil, diag.Refuse("%s changed while clinectl was working; nothing was changed", path).
				WithHint("run the command again")
		}
		return after, nil
	})
	p.Team = repo.ParseTeamFile(path, after)
	return change.WithNewMode(0o644), live.Explain(path, p.Team.Err)
}

// Folder returns where a server of the project's file starts on this machine.
// A remote one has no folder.
func (p *Project) Folder(declared config.Server) string { return p.Resolve(declared).Cwd }

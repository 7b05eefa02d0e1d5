package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"syscall"

	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/migrate"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/repo"
)

// liveFiles returns the files that parse, and whether that is all of them.
func (x *exam) liveFiles() (files live.Files, all bool) {
	for _, file := range x.files {
		if file.doc == nil || file.lenient {
			continue
		}
		parsed := live.File{SettingsFile: file.SettingsFile, Data: file.data, Doc: file.doc, Whole: file.whole}
		if file.isScope() {
			parsed.Repo = x.repository
		}
		files = append(files, parsed)
	}
	return files, len(files) == len(x.files)
}

// isRecord reports whether a path is that of the record of the repository that is examined.
func (x *exam) isRecord(path string) bool { return x.repository != nil && path == x.repository.Path() }

// ownerOf says for whom the secrets of a server are stored.
func (x *exam) ownerOf(server string) secrets.Owner {
	if holders := x.holding(server); len(holders) > 0 && holders[0].isScope() {
		return x.repository.Owner()
	}
	return secrets.OfServer(server)
}

// fromProject reports whether mcp sync put this server into a live file.
func (x *exam) fromProject(name string) bool {
	return slices.ContainsFunc(x.holding(name), func(file *settingsFile) bool {
		entry, _ := file.doc.Lookup(name)
		return x.records.Owner(file.SettingsFile, entry) != ""
	})
}

// isOrphan reports whether the server's project is gone, which is all there is to say of it.
func (x *exam) isOrphan(s *server) bool {
	return x.records.IsOrphan(s.files[0].SettingsFile, s.entry)
}

// checkProject reports drift, and the projects that are away.
// Drift has no fix, because only a sync gets consent.
func (x *exam) checkProject() {
	files, all := x.liveFiles()
	if identity, err := repo.Locate(x.Env); err == nil {
		x.checkTeamFile(x.Env.Join(identity.Root, project.FileName), files, all)
	}
	for _, orphan := range x.records.Orphans(x.Env, files) {
		summary := fmt.Sprintf("Remove %q, whose project is gone", orphan.Finding.Server)
		x.keep(orphan.Finding, &Fix{Summary: summary, stage: stageMachine, changes: orphan.Repair})
	}
	for _, finding := range x.records.Away() {
		x.keep(finding, nil)
	}
	shared := migrate.SharedSecrets(x.Env)
	for _, name := range slices.Sorted(maps.Keys(shared)) {
		x.keep(project.SharedSecret(name, shared[name]), nil)
	}
}

func (x *exam) checkTeamFile(path string, files live.Files, areAllReadable bool) {
	data, err := x.read(path)
	switch {
	case err == nil:
		x.lintSettings(lint.Input{Path: path, Kind: diag.KindProject, Data: data})
	case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR):
		x.unreadable(path, diag.KindProject, err)
	}
	opened, errOpen := project.Open(x.Env)
	if errOpen == nil && areAllReadable {
		x.checkDrift(opened, files)
	} else if err == nil {
		x.skip("whether Cline has the project's servers: a file cannot be read")
	}
}

func (x *exam) checkDrift(opened *project.Project, files live.Files) {
	refused := map[string]bool{} // lint has said why
	for _, f := range x.report.Findings {
		refused[f.Server] = refused[f.Server] || f.Path == opened.Team.Path && f.Severity == diag.SeverityError
	}
	items := opened.Status(files)
	for _, f := range append(opened.Findings(items), opened.Reach(items)...) {
		if f.Server == "" || !refused[f.Server] {
			x.keep(f, nil)
		}
	}
}

package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"

	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/scope"
	"clinectl/platform"
)

// liveFiles returns the files that parse, and whether that is all of them.
func (x *exam) liveFiles() (files live.Files, all bool) {
	for _, file := range x.files {
		if file.doc != nil && !file.lenient {
			files = append(files, live.File{SettingsFile: file.SettingsFile, Data: file.data, Doc: file.doc, Whole: file.whole})
		}
	}
	return files, len(files) == len(x.files)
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
	root := x.records.Owner(s.files[0].SettingsFile, s.entry)
	return root != "" && !platform.Exists(root)
}

// checkProject reports drift and orphans. Drift has no repair: only mcp sync makes a project's servers live.
func (x *exam) checkProject() {
	files, all := x.liveFiles()
	if root, ok := x.Env.ProjectRoot(); ok {
		path := x.Env.Join(root, project.FileName)
		data, err := x.read(path)
		switch {
		case err == nil:
			x.lintSettings(lint.Input{Path: path, Kind: diag.KindProject, Data: data})
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR):
			x.unreadable(path, diag.KindProject, err)
		}
		switch opened, openErr := project.Open(x.Env); {
		case openErr == nil && all:
			x.checkDrift(opened, files)
		case err == nil:
			x.skip("whether the project's servers are live: a file cannot be read")
		}
	}
	for _, orphan := range x.records.Orphans(x.Env, files) {
		if orphan.Root != "" {
			publication := scope.Publication{Env: x.Env, Shared: x.files[0].Path, Roots: []string{orphan.Root}}
			orphan.Repair = append(orphan.Repair, publication.Changes()...)
		}
		summary := fmt.Sprintf("Remove %q, whose project is gone", orphan.Finding.Server)
		x.keep(orphan.Finding, &Repair{Summary: summary, stage: stageMachine, changes: orphan.Repair})
	}
}

func (x *exam) checkDrift(opened *project.Project, files live.Files) {
	refused := map[string]bool{} // lint has said why
	for _, f := range x.report.Findings {
		refused[f.Server] = refused[f.Server] || f.Path == opened.Path && f.Severity == diag.SeverityError
	}
	items := opened.Status(files)
	for _, f := range append(opened.Findings(items), opened.Reach(items)...) {
		if f.Server == "" || !refused[f.Server] {
			x.keep(f, nil)
		}
	}
}

package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/servers/live"
	"clinectl/internal/store"
	"clinectl/platform"
)

// settingsFile is a live file as the fixes accepted so far would leave it.
type settingsFile struct {
	platform.SettingsFile
	data  []byte
	doc   *config.Document // the entries that count here; nil if they cannot be reached
	whole *config.Document
	// lenient is true if doc was read behind comments or the like, for which hosts refuse the file.
	lenient bool

	lines *diag.Lines
}

func (f *settingsFile) at(entry config.Entry) place {
	if f.lines == nil {
		f.lines = new(diag.NewLines(f.data))
	}
	line, column := f.lines.Position(entry.Key.Index)
	return place{path: f.Path, line: line, column: column, server: entry.Name}
}

// Settings sums a live file up.
type Settings struct {
	platform.SettingsFile
	Servers *int `json:"servers"` // nil if they cannot be counted
}

func (f *settingsFile) isScope() bool { return f.Target == live.ScopeTarget }

// hideOthers leaves each file with the entries that count in the working folder.
func (x *exam) hideOthers() {
	var files []live.File
	readable := slices.DeleteFunc(slices.Clone(x.files), func(file *settingsFile) bool { return file.whole == nil })
	for _, file := range readable {
		files = append(files, live.File{SettingsFile: file.SettingsFile, Whole: file.whole})
	}
	for i, file := range live.Of(files...) {
		readable[i].doc = file.Doc
	}
}

func (x *exam) checkSettings(file platform.SettingsFile) {
	data, err := x.read(file.Path)
	read := &settingsFile{SettingsFile: file, data: data}
	summary := Settings{SettingsFile: file}
	x.checkLock(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		x.unreadable(file.Path, diag.KindSettings, err)
	} else {
		read.doc, _ = config.Parse(data) // lint says why not
		if !read.isScope() {
			x.checkLoss(read)
		}
		if read.doc == nil {
			read.doc = config.ParseLeniently(data)
			read.lenient = true
		}
	}
	if err == nil && !read.isScope() { // the view of a repository's servers is no file of Cline's
		x.lintSettings(lint.Input{Path: file.Path, Kind: diag.KindSettings, Data: data, Readers: file.Hosts})
		x.checkPrivate(file.Path, func() bool {
			_, refused := config.TooDeep(data)
			return !refused && redact.JSON(string(data)) != string(data)
		})
	}
	read.whole = read.doc
	if read.doc != nil {
		summary.Servers = new(len(read.doc.Without(wrap.IsStandIn).Entries))
	}
	x.files, x.report.Settings = append(x.files, read), append(x.report.Settings, summary)
}

// lintSettings adds lint's findings, with one fix for all that is certain and one for what widens approval.
func (x *exam) lintSettings(file lint.Input) {
	report := x.linter().Check(file)
	path := file.Path
	ofProject := file.Kind == diag.KindProject
	x.report.Files = append(x.report.Files, report.Files...)
	fix := func(summary string, widens bool) *Fix {
		apply := func(data []byte) ([]byte, error) {
			fresh := file
			fresh.Data = data
			return x.linter().Fixed(fresh, func(f diag.Finding) bool { return config.NeedsConsent(f) == widens }), nil
		}
		return &Fix{Summary: summary, stage: stageText, edits: []edit{{path: path, plain: ofProject, apply: apply}}}
	}
	certain := fix("Repair "+x.Env.Short(path), false)
	widening := fix("Let the tools under alwaysAllow run unasked, in "+x.Env.Short(path), true)
	widening.stage = stageApproval
	widening.Topic = WidensApproval
	for _, f := range report.Findings {
		switch {
		case config.NeedsConsent(f):
			x.keep(f, widening)
		case f.Fixable:
			x.keep(f, certain)
		case f.Rule == config.SyntaxRule:
			x.keep(f, x.cutTail(path, file.Data, ofProject))
		case f.EntryFix != diag.NoEntryFix && !ofProject:
			x.unexpanded = append(x.unexpanded, f) // its fix depends on the other files
		default:
			x.keep(f, nil)
		}
	}
}

// leftoverTail returns where whole settings end, if what follows is the end of an older text and holds no server.
func leftoverTail(data []byte) (start int, found bool) {
	_, err := config.Parse(data)
	syntax, ok := errors.AsType[*config.SyntaxError](err)
	if !ok {
		return 0, false
	}
	head := bytes.TrimSpace(data[:syntax.Offset])
	tail := string(data[syntax.Offset:])
	if !gjson.ValidBytes(head) || strings.Contains(tail, "{") || strings.HasPrefix(tail, ",") {
		return 0, false
	}
	return syntax.Offset, true
}

func (x *exam) cutTail(path string, data []byte, plain bool) *Fix {
	if _, found := leftoverTail(data); !found {
		return nil
	}
	return &Fix{Summary: "Cut the leftover tail of " + x.Env.Short(path), stage: stageText,
		edits: []edit{{path: path, plain: plain, apply: func(data []byte) ([]byte, error) {
			if start, found := leftoverTail(data); found {
				return data[:start], nil
			}
			return data, nil
		}}}}
}

func (x *exam) checkLock(file platform.SettingsFile) {
	if lock := file.Path + host.LockSuffix; store.HasStaleLock(file.Path) {
		fix := &Fix{Summary: "Remove the stale lock " + x.Env.Short(lock), stage: stageMachine}
		fix.tidy = func(context.Context) error { return store.BreakStaleLock(file.Path) }
		x.offer(fix, ruleStaleLock, file.Hosts, place{path: lock},
			"a writer died and left this stale lock, so its change may be lost", "remove it with: clinectl doctor --fix")
	}
}

func (x *exam) checkStrays() {
	var files, folders []string
	for _, file := range x.files {
		files = append(files, file.Path)
	}
	for _, dir := range x.Env.SkillDirs() {
		folders = append(folders, dir.Path)
	}
	fix := &Fix{Summary: "Remove the stray copies", stage: stageMachine}
	fix.tidy = func(ctx context.Context) error { return x.Store.ClearStrays(ctx, files, folders) }
	for _, path := range x.Store.Strays(files, folders) {
		x.offer(fix, ruleStray, nil, place{path: path},
			"a command was killed and left this stray copy, which may hold credentials", "remove it with: clinectl doctor --fix")
	}
}

// checkPrivate reports a file that others can read, if it holds credentials.
func (x *exam) checkPrivate(path string, holdsCredentials func() bool) {
	const readableByOthers, private = 0o044, 0o600
	info, err := os.Stat(path)
	if x.Env.OS == "windows" || err != nil || info.Mode()&readableByOthers == 0 || !holdsCredentials() {
		return
	}
	mode := info.Mode().Perm() & private
	fix := &Fix{Summary: fmt.Sprintf("Make %s private (mode %04o)", x.Env.Short(path), mode), stage: stageLaunch}
	fix.changes = []store.Change{x.setMode(path, mode)}
	message := fmt.Sprintf("the file holds credentials, and other users can read it (mode %04o)", info.Mode().Perm())
	x.offer(fix, ruleOpenFile, nil, place{path: path}, message, "make it private with: "+diag.Shell("chmod", "600", path))
}

func (x *exam) setMode(path string, mode fs.FileMode) store.Change {
	unchanged := func(data []byte) ([]byte, error) { return data, nil }
	if path == x.Secrets.Path() {
		return store.EditSecret(path, unchanged).WithMode(mode) // or the history would keep the values
	}
	return store.EditSettings(path, unchanged).WithMode(mode)
}

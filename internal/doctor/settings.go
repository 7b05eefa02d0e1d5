package doctor

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/redact"
	"clinectl/internal/store"
	"clinectl/platform"
)

// settingsFile is a live file as the repairs accepted so far would leave it.
type settingsFile struct {
	platform.SettingsFile
	data []byte
	doc  *config.Document // nil if its entries cannot be reached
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

func (x *exam) checkSettings(file platform.SettingsFile) {
	data, err := x.read(file.Path)
	read, summary := &settingsFile{SettingsFile: file, data: data}, Settings{SettingsFile: file}
	x.checkLock(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		x.unreadable(file.Path, diag.KindSettings, err)
	} else {
		read.doc, _ = config.Parse(data) // lint says why not
		x.checkLoss(read)
		if read.doc == nil {
			read.doc, read.lenient = config.ParseLeniently(data), true
		}
	}
	if err == nil {
		x.lintSettings(file.Path, data, config.LintOptions{Hosts: file.Hosts.Intersect(x.hosts), Lookup: x.Env.Lookup})
		x.checkPrivate(file.Path, func() bool {
			_, refused := config.TooDeep(data)
			return !refused && redact.JSON(string(data)) != string(data)
		})
	}
	if read.doc != nil {
		summary.Servers = new(len(read.doc.Entries))
	}
	x.files, x.report.Settings = append(x.files, read), append(x.report.Settings, summary)
}

// lintSettings adds lint's findings, with one repair for all that is certain and one for what widens approval.
func (x *exam) lintSettings(path string, data []byte, opts config.LintOptions) {
	file, findings := config.Lint(path, data, opts)
	x.report.Files = append(x.report.Files, file)
	repair := func(summary string, widens bool) *Repair {
		return &Repair{Summary: summary, stage: stageText, edits: []edit{{path: path, plain: opts.Project, apply: func(data []byte) ([]byte, error) {
			return lint.Fix(data, func(data []byte) []diag.Finding {
				_, findings := config.Lint(path, data, opts)
				return slices.DeleteFunc(x.Config.Filter(findings), func(f diag.Finding) bool { return config.NeedsConsent(f) != widens })
			}), nil
		}}}}
	}
	certain := repair("Repair "+x.Env.Short(path), false)
	widening := repair("Let the tools under alwaysAllow run unasked, in "+x.Env.Short(path), true)
	widening.stage = stageApproval
	for _, f := range findings {
		switch {
		case config.NeedsConsent(f):
			x.keep(f, widening)
		case f.Fixable:
			x.keep(f, certain)
		case f.Rule == config.SyntaxRule:
			x.keep(f, x.cutTail(path, data, opts.Project))
		case f.Cure != diag.NoCure && !opts.Project:
			x.unexpanded = append(x.unexpanded, f) // its cure depends on the other files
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
	head, tail := bytes.TrimSpace(data[:syntax.Offset]), string(data[syntax.Offset:])
	if !gjson.ValidBytes(head) || strings.Contains(tail, "{") || strings.HasPrefix(tail, ",") {
		return 0, false
	}
	return syntax.Offset, true
}

func (x *exam) cutTail(path string, data []byte, plain bool) *Repair {
	if _, found := leftoverTail(data); !found {
		return nil
	}
	return &Repair{Summary: "Cut the leftover tail of " + x.Env.Short(path), stage: stageText, edits: []edit{{path: path, plain: plain, apply: func(data []byte) ([]byte, error) {
		if start, found := leftoverTail(data); found {
			return data[:start], nil
		}
		return data, nil
	}}}}
}

// checkLoss offers the history's copy of a file that has no servers left, or is broken past repair.
func (x *exam) checkLoss(file *settingsFile) {
	if file.doc != nil && len(file.doc.Entries) > 0 {
		return
	}
	record, good, count := x.goodCopy(file.Path)
	if good == nil || file.doc == nil && holdsServers(file.data) {
		return
	}
	state, remains := "holds no server", bytes.Trim(file.data, " \t\r\n\x00")
	repair := &Repair{Summary: fmt.Sprintf("Restore %s from the history", x.Env.Short(file.Path)), stage: stageRestore}
	if file.doc == nil {
		// Unless the file is the copy cut short, it may hold a later edit, which only the person can weigh.
		state, repair.AskOnly = "cannot be read", !bytes.HasPrefix(bytes.TrimSpace(good), remains)
	}
	repair.edits = []edit{{path: file.Path, apply: func(data []byte) ([]byte, error) {
		if !bytes.Equal(data, file.data) {
			return nil, changedMeanwhile(file.Path)
		}
		return good, nil
	}}}
	x.offer(repair, ruleEmptied, file.Hosts, place{path: file.Path},
		fmt.Sprintf("the file %s, but the history has a copy with %s from %s", state, diag.Count(count, "server"), record.Time.Local().Format(time.DateTime)),
		"restore it with: clinectl doctor --fix; if you emptied it on purpose: clinectl history clear")
}

// holdsServers reports whether a file that does not parse gives its servers back once it is repaired.
func holdsServers(data []byte) bool {
	if start, found := leftoverTail(data); found {
		data = data[:start]
	}
	doc := config.ParseLeniently(data)
	return doc != nil && len(doc.Entries) > 0
}

// goodCopy returns the newest recorded copy with servers, unless a command of the person's removed the last of them.
func (x *exam) goodCopy(path string) (record store.Record, data []byte, servers int) {
	previous := 0
	for record, data := range x.Store.Copies(path) {
		doc, err := config.Parse(data)
		if err != nil || len(doc.Entries) == 0 {
			previous = record.ID
			continue
		}
		var synced []string // only mcp sync makes these live
		for _, entry := range doc.Entries {
			if x.records.Owner(path, entry) != "" {
				synced = append(synced, entry.Name)
			}
		}
		own, err := config.Remove(data, synced...)
		if err != nil || record.ID == previous || len(synced) == len(doc.Entries) { // the same ID: it is from before that command
			break
		}
		return record, own, len(doc.Entries) - len(synced)
	}
	return store.Record{}, nil, 0
}

func (x *exam) checkLock(file platform.SettingsFile) {
	if lock := file.Path + host.LockSuffix; store.HasStaleLock(file.Path) {
		x.offer(&Repair{Summary: "Remove the stale lock " + x.Env.Short(lock), stage: stageMachine, lock: file.Path},
			ruleStaleLock, file.Hosts, place{path: lock}, "a writer died and left this stale lock, so its change may be lost", "remove it with: clinectl doctor --fix")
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
	x.offer(&Repair{Summary: fmt.Sprintf("Make %s private (mode %04o)", x.Env.Short(path), mode), stage: stageLaunch, changes: []store.Change{x.setMode(path, mode)}},
		ruleOpenFile, nil, place{path: path}, fmt.Sprintf("the file holds credentials, and other users can read it (mode %04o)", info.Mode().Perm()),
		"make it private with: "+diag.Shell("chmod", "600", path))
}

func (x *exam) setMode(path string, mode fs.FileMode) store.Change {
	unchanged := func(data []byte) ([]byte, error) { return data, nil }
	if path == x.Secrets.Path() {
		return store.EditSecret(path, unchanged).WithMode(mode) // or the history would keep the values
	}
	return store.EditSettings(path, unchanged).WithMode(mode)
}

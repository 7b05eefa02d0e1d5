package doctor

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/detect"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// unreadFile is a place where people put servers that no host reads.
type unreadFile struct {
	path   string
	copied bool // a fix may copy from it: it is the person's own, and was not set aside on purpose
	editor bool // it is an editor's settings.json
}

func (d Doctor) unreadFiles() []unreadFile {
	var files []unreadFile
	for _, name := range host.UnreadSettings {
		files = append(files, unreadFile{path: d.Env.Join(d.Env.Home(), name), copied: true})
	}
	for _, editor := range d.Env.Editors() {
		files = append(files, unreadFile{path: editor.SettingsPath(), copied: true, editor: true})
	}
	files = append(files, unreadFile{path: d.Env.DefaultSharedFile()})
	if root, ok := d.Env.ProjectRoot(); ok {
		for _, name := range host.UnreadProjectSettings {
			files = append(files, unreadFile{path: d.Env.Join(root, name)})
		}
		files = append(files, unreadFile{path: filepath.Join(root, ".vscode", "settings.json"), editor: true})
	}
	return files
}

// entries reads the servers as they were meant, behind comments and other clients' spellings.
func (f unreadFile) entries() []config.Entry {
	data, _ := platform.ReadFile(f.path) // nothing depends on this file, so a fault in it is none
	if f.editor {
		var members []string
		settings := detect.EditorSettings(f.path, config.ServersKey)
		for _, key := range []string{config.ServersKey, "cline." + config.ServersKey} {
			for _, member := range config.Members(config.Field(settings, key)) {
				members = append(members, member.Key.Raw+":"+member.Value.Raw)
			}
		}
		data = fmt.Appendf(nil, `{%q:{%s}}`, config.ServersKey, strings.Join(members, ","))
	}
	doc, err := config.Parse(lint.Fix(data, func(data []byte) []diag.Finding {
		_, findings := config.Lint(host.SettingsFileName, data, config.LintOptions{})
		return slices.DeleteFunc(findings, config.NeedsConsent)
	}))
	if err != nil {
		return nil
	}
	return doc.Entries
}

func (x *exam) checkStranded() {
	if slices.ContainsFunc(x.files, func(file *settingsFile) bool { return file.doc == nil }) {
		x.skip("servers in files that no host reads: one of Cline's settings files cannot be read")
		return
	}
	known := x.Env.SettingsFiles()
	for _, file := range x.unreadFiles() {
		if !platform.Exists(file.path) || slices.ContainsFunc(known, func(f platform.SettingsFile) bool {
			return f.Exists && platform.SameFile(f.Path, file.path)
		}) {
			continue
		}
		stranded := slices.DeleteFunc(file.entries(), func(entry config.Entry) bool {
			return entry.Value.Type != gjson.JSON || wrap.IsStandIn(entry) || len(x.holding(entry.Name)) > 0
		})
		if len(stranded) == 0 {
			continue
		}
		why := "no Cline host reads this file"
		if file.path == x.Env.DefaultSharedFile() {
			why = known[0].Override + " sends Cline away from this file"
		}
		var fix *Fix
		if file.copied {
			fix = x.copyServers(stranded, file.path, slices.DeleteFunc(slices.Clone(x.files), (*settingsFile).isScope))
		}
		x.offer(fix, ruleStranded, host.All, place{path: file.path},
			fmt.Sprintf("%s, so it does not load %s; the file in use is %s", why, quoteNames(stranded), x.Env.Short(x.files[0].Path)),
			strandedHint(file))
	}
}

func strandedHint(file unreadFile) string {
	switch {
	case file.copied:
		return "copy the servers to the files that Cline reads with: clinectl doctor --fix"
	case file.editor:
		return "move the servers to .cline/mcp.json, then run: clinectl mcp sync"
	}
	return "review and copy the servers with: " + diag.Shell("clinectl", "mcp", "import", file.path)
}

// copyServers plans to add entries to files that lack them. Approvals and logins stay behind, and so
// does an entry that a host would refuse. It returns nil if that leaves none.
func (x *exam) copyServers(entries []config.Entry, from string, to []*settingsFile) *Fix {
	var servers []config.Server
	fromUnread := !slices.ContainsFunc(x.files, func(file *settingsFile) bool { return file.Path == from })
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry config.Entry) bool {
		server := entry.Server()
		server.AutoApprove = nil
		server.Timeout = host.Timeout(server.Timeout).Seconds()
		namesTransport := entry.Nested() || config.Field(entry.Value, "type").Exists()
		if fromUnread && server.Type == config.SSE && !namesTransport {
			server.Type = config.GuessTransport(server.URL) // no host has ever taken it for SSE
		}
		server, err := wrap.IfNeeded(x.Env, server)
		if _, faults := entry.Judge(host.MostLenient, nil); faults != nil || err != nil || server.Validate() != nil {
			return true
		}
		servers = append(servers, server)
		return false
	})
	if servers == nil {
		return nil
	}
	fix := &Fix{Summary: fmt.Sprintf("Copy %s from %s", quoteNames(entries), x.Env.Short(from)), stage: stageCopy}
	for _, file := range to {
		fix.edits = append(fix.edits, edit{path: file.Path, apply: func(data []byte) ([]byte, error) {
			doc, err := config.Parse(data)
			if err != nil {
				return nil, err
			}
			return config.Put(data, slices.DeleteFunc(slices.Clone(servers), func(server config.Server) bool {
				_, taken := doc.Lookup(server.Name)
				return taken
			})...)
		}})
	}
	return fix
}

// holding returns the live files that have an entry of this name.
func (x *exam) holding(name string) []*settingsFile {
	return slices.DeleteFunc(slices.Clone(x.files), func(file *settingsFile) bool {
		if file.doc == nil {
			return true
		}
		_, ok := file.doc.Lookup(name)
		return !ok
	})
}

func quoteNames(entries []config.Entry) string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return quoteList(names)
}

func quoteList(names []string) string { return diag.SomeAs(names, strconv.Quote) }

package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
)

// server is an entry, with all the live files that hold it alike.
type server struct {
	config.Server // what it means, seen through the proxy
	entry         config.Entry
	outer         config.Server
	files         []*settingsFile
	hosts         host.Set
	broken        bool // an error has said why it cannot start
	fixes         map[diag.EntryFix]*Fix
}

func (s *server) place() place { return s.files[0].at(s.entry) }

func (s *server) command(verb string, more ...string) string {
	return diag.Shell(append([]string{"clinectl", "mcp", verb, s.Name}, more...)...)
}

// maxServers of one file are examined. Each costs a search of the disk, and a fix that edits the whole file.
const maxServers = 5000

// servers returns the entries that name a command or a URL, each once.
func (x *exam) servers() []*server {
	var all []*server
	byName := map[string][]*server{}
	for _, file := range x.files {
		if file.doc == nil {
			continue
		}
		entries := file.doc.Entries
		if len(entries) > maxServers {
			x.skip(fmt.Sprintf("the programs and credentials of the servers after the first %d in %s", maxServers, x.Env.Short(file.Path)))
			entries = entries[:maxServers]
		}
		for _, entry := range entries {
			outer := entry.Server()
			same := byName[entry.Name]
			if outer.Command == "" && outer.URL == "" && config.Field(entry.Value, "command").Raw != `""` {
				continue
			}
			i := slices.IndexFunc(same, func(s *server) bool { return s.outer.SameLaunch(outer) && s.Disabled == outer.Disabled })
			if i < 0 {
				found := &server{Server: wrap.Inner(outer), entry: entry, outer: outer, fixes: map[diag.EntryFix]*Fix{}}
				i = len(same)
				same = append(same, found)
				all = append(all, same[i])
				byName[entry.Name] = same
			}
			same[i].files, same[i].hosts = append(same[i].files, file), same[i].hosts.Union(file.Hosts)
		}
	}
	return all
}

func (x *exam) checkServers() {
	byFileAndName := map[[2]string]*server{}
	all := x.servers()
	x.checkApprovalLists(all)
	for _, s := range all {
		for _, file := range s.files {
			byFileAndName[[2]string{file.Path, s.Name}] = s
		}
		if x.isOrphan(s) || !x.checkWrapper(s) {
			continue
		}
		x.checkPlainCredentials(s)
		x.checkApprovals(s)
		if !s.Disabled {
			x.checkLaunch(s)
			x.checkSecrets(s)
			x.checkVerified(s)
		}
	}
	for _, f := range x.unexpanded {
		var fix *Fix
		if s := byFileAndName[[2]string{f.Path, f.Server}]; s != nil {
			fix = x.entryFix(s, f.EntryFix)
		}
		x.keep(f, fix)
	}
}

func (x *exam) addFor(s *server, fix *Fix, rule diag.Rule, hosts host.Set, message, hint string) {
	s.broken = s.broken || rule.Severity == diag.SeverityError
	x.offer(fix, rule, hosts, s.place(), fmt.Sprintf("server %q: %s", s.Name, message), hint)
}

// fixOwnEntry plans one edit of a server in each file that holds it. A project's entry is left to mcp sync.
func (x *exam) fixOwnEntry(s *server, at stage, summary string, change servers.Edit) *Fix {
	if x.fromProject(s.Name) {
		return nil
	}
	return x.fixEntry(s, at, summary, change)
}

func (x *exam) fixEntry(s *server, at stage, summary string, change servers.Edit) *Fix {
	if slices.Contains(x.leaveAlone, s.Name) {
		return nil
	}
	// What is left of the summary without the server's name is the same for all fixes of its kind.
	kind, _, _ := strings.Cut(strings.Replace(summary, strconv.Quote(s.Name), "%s", 1), ", as ")
	fix := &Fix{Summary: summary, stage: at, kind: kind, server: s.Name}
	for _, file := range s.files {
		fix.edits = append(fix.edits, x.entryEdit(file.Path, change))
	}
	return fix
}

func (x *exam) entryEdit(path string, changes ...servers.Edit) edit {
	apply := func(data []byte) ([]byte, error) { return servers.Apply(x.Env, data, changes...) }
	planned := edit{path: path, entries: changes, apply: apply}
	if x.isRecord(path) {
		planned.repository = x.repository
	}
	return planned
}

// entryFix returns the fix of this kind for a server, or nil if it cannot be made here.
func (x *exam) entryFix(s *server, kind diag.EntryFix) *Fix {
	at := stageLaunch
	summary := ""
	switch kind {
	case diag.FixByProxy:
		_, err := wrap.Outer(x.Env, wrap.Spec{Server: s.Server})
		if err == nil && !wrap.IsWrapped(s.outer) && x.canWrap(s) {
			at = stageWrap
			summary = "Run %q through clinectl's proxy"
		}
	case diag.FixHomePath:
		summary = "Write the home folder for ~ in %q"
	case diag.FixTimeout:
		if s.Timeout == 0 {
			summary = fmt.Sprintf("Give %%q %d seconds to start", host.DefaultTimeout)
		}
	case diag.FixToSSE:
		summary = "Connect to %q by " + string(config.SSE)
	case diag.FixToStreamableHTTP:
		summary = "Connect to %q by " + string(config.StreamableHTTP)
	case diag.FixFields:
		summary = "Repair the command line of %q"
	case diag.FixCommandPath:
		summary = "Start %q by its absolute path, with the PATH that it needs"
	}
	if summary != "" && s.fixes[kind] == nil {
		s.fixes[kind] = x.fixOwnEntry(s, at, fmt.Sprintf(summary, s.Name), servers.ApplyFix(x.Env, s.Name, kind))
	}
	return s.fixes[kind]
}

// canWrap asks each file, because only some may hold an OAuth login.
func (x *exam) canWrap(s *server) bool {
	return !slices.ContainsFunc(s.files, func(file *settingsFile) bool {
		entry, _ := file.doc.Lookup(s.Name)
		return entry.Login().HasTokens() // mcp wrap moves a login
	})
}

// checkWrapper checks what lint cannot see of a wrapped entry. It reports whether the entry can be understood.
func (x *exam) checkWrapper(s *server) bool {
	spec, wrapped, err := wrap.Read(s.outer)
	rebind := x.fixEntry(s, stageLaunch, fmt.Sprintf("Point %q at this clinectl", s.Name), servers.Rebind(x.Env, s.Name))
	switch {
	case !wrapped:
		return true
	case err != nil:
		x.addFor(s, nil, ruleProxyBroken, s.hosts, err.Error(), diag.HintOf(err))
		return false
	case wrap.Moved(x.Env, s.outer):
		x.addFor(s, rebind, ruleProxyBroken, s.hosts, "it runs through clinectl, which has moved away from "+s.outer.Command,
			"point it at this one with: "+s.command("wrap"))
	case spec.Home != "" && spec.Home != x.Env.StateDir() && len(x.missingSecrets(s, spec.Home)) > 0:
		x.addFor(s, rebind, ruleProxyBroken, s.hosts, "it looks for its secrets in "+spec.Home+", where they are not",
			"point it at this machine's with: "+s.command("wrap"))
	}
	summary := fmt.Sprintf("Put the references to variables back in %q", s.Name)
	restoreReferences := x.fixEntry(s, stageLaunch, summary, servers.Rebind(x.Env, s.Name))
	for _, f := range live.SavedVariables(s.files[0].Path, s.outer) {
		x.keep(s.place().locate(f), restoreReferences)
	}
	// The outer entry's name, timeout and approvals have been linted already.
	inner := s.Server
	inner.Timeout = 0
	inner.AutoApprove = nil
	for _, f := range config.Warnings(inner, config.LintOptions{Hosts: s.hosts.Intersect(x.hosts), Proxied: true, Lookup: x.Env.Lookup}) {
		if f.Rule != config.HashedNameRule {
			x.keep(s.place().locate(f), x.entryFix(s, f.EntryFix))
		}
	}
	return true
}

// missingSecrets returns the server's secrets that the state folder home lacks. One that cannot be read is reported by itself.
func (x *exam) missingSecrets(s *server, home string) []string {
	if x.secretsIn[home] == nil {
		store := x.Secrets
		store.Env.Vars = append(slices.Clip(store.Env.Vars), "CLINECTL_HOME="+home)
		x.secretsIn[home] = &secrets.Batch{Store: store, Values: x.plan.Secrets}
	}
	missing, err := x.secretsIn[home].Missing(wrap.OwnerOf(s.outer), wrap.SecretNames(s.outer)...)
	if err != nil {
		x.addFor(s, nil, ruleSecretMissing, s.hosts, err.Error()+", so it cannot start", diag.HintOf(err))
	}
	return missing
}

func (x *exam) checkSecrets(s *server) {
	spec, _, _ := wrap.Read(s.outer)
	missing := x.missingSecrets(s, cmp.Or(spec.Home, x.Env.StateDir()))
	if len(missing) > 0 && spec.Home != x.Env.StateDir() { // once it is pointed here
		missing = x.missingSecrets(s, x.Env.StateDir())
	}
	if len(missing) > 0 {
		unset := x.secretsIn[x.Env.StateDir()].ExplainMissing(wrap.OwnerOf(s.outer), missing...)
		x.addFor(s, nil, ruleSecretMissing, s.hosts, unset.Error()+", so it cannot start", unset.Hint)
	}
}

func (x *exam) checkPlainCredentials(s *server) {
	if _, values := secrets.Extract(s.Server); len(values) == 0 || !x.canWrap(s) {
		return
	}
	moved := x.naming().Extract(x.ctx, s.Server, nil)
	values := map[string]string{}
	for _, name := range wrap.SecretNames(moved) {
		if value, isNew := x.naming().Values[name]; isNew {
			values[name] = value
		}
	}
	summary := fmt.Sprintf("Move the credentials of %q to the secret store, as %s", s.Name,
		strings.Join(slices.Sorted(maps.Keys(values)), ", "))
	fix := x.fixOwnEntry(s, stageCredentials, summary, servers.Change(s.Name, func(server *live.Entry) error {
		if !server.SameLaunch(s.Server) {
			return changedMeanwhile(s.files[0].Path)
		}
		server.Args = moved.Args
		server.Env = moved.Env
		server.URL = moved.URL
		server.Headers = moved.Headers
		return nil
	}))
	if fix != nil {
		fix.secrets = values
		fix.Topic = MovesCredentials
		fix.Note = "Cline then starts such a server through clinectl, which gives it its credentials."
	}
	x.addFor(s, fix, rulePlainCredential, nil, "it holds "+diag.Count(len(values), "credential")+" in the clear",
		"move credentials to the secret store with: clinectl doctor --fix")
}

// naming returns the batch that gives the credentials of this examination their names.
func (x *exam) naming() *secrets.Batch {
	if x.newSecrets == nil {
		x.newSecrets = &secrets.Batch{Store: x.Secrets, Users: x.SecretUsers, OwnerOf: x.ownerOf}
		x.newSecrets.Values = maps.Clone(x.plan.Secrets)
	}
	return x.newSecrets
}

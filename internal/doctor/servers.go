package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/wrap"
)

// server is an entry, with all the live files that hold it alike.
type server struct {
	config.Server // what it means, seen through the proxy
	entry         config.Entry
	outer         config.Server
	files         []*settingsFile
	hosts         host.Set
	broken        bool // an error has said why it cannot start
}

func (s *server) place() place { return s.files[0].at(s.entry) }

func (s *server) command(verb string, more ...string) string {
	return diag.Shell(append([]string{"clinectl", "mcp", verb, s.Name}, more...)...)
}

// maxServers of one file are examined. Each costs a search of the disk, and a repair that edits the whole file.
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
			outer, same := entry.Server(), byName[entry.Name]
			if outer.Command == "" && outer.URL == "" && config.Field(entry.Value, "command").Raw != `""` {
				continue
			}
			i := slices.IndexFunc(same, func(s *server) bool { return s.outer.SameLaunch(outer) && s.Disabled == outer.Disabled })
			if i < 0 {
				i, same = len(same), append(same, &server{Server: wrap.Inner(outer), entry: entry, outer: outer})
				all, byName[entry.Name] = append(all, same[i]), same
			}
			same[i].files, same[i].hosts = append(same[i].files, file), same[i].hosts.Union(file.Hosts)
		}
	}
	return all
}

func (x *exam) checkServers() {
	cures := map[[2]string]*server{}
	for _, s := range x.servers() {
		for _, file := range s.files {
			cures[[2]string{file.Path, s.Name}] = s
		}
		if x.isOrphan(s) || !x.checkWrapper(s) {
			continue
		}
		x.checkPlainCredentials(s)
		if !s.Disabled {
			x.checkLaunch(s)
			x.checkSecrets(s)
			x.checkVerified(s)
		}
	}
	for _, f := range x.unexpanded {
		x.keep(f, x.cureUnexpanded(f, cures[[2]string{f.Path, f.Server}]))
	}
}

func (x *exam) addFor(s *server, repair *Repair, rule diag.Rule, hosts host.Set, message, hint string) {
	s.broken = s.broken || rule.Severity == diag.SeverityError
	x.offer(repair, rule, hosts, s.place(), fmt.Sprintf("server %q: %s", s.Name, message), hint)
}

// repairOf plans one edit of a server in each file that holds it. A project's entry is left to mcp sync.
func (x *exam) repairOf(s *server, at stage, summary string, apply func(data []byte) ([]byte, error)) *Repair {
	if x.fromProject(s.Name) {
		return nil
	}
	return s.repair(at, summary, apply)
}

func (s *server) repair(at stage, summary string, apply func(data []byte) ([]byte, error)) *Repair {
	repair := &Repair{Summary: summary, stage: at}
	for _, file := range s.files {
		repair.edits = append(repair.edits, edit{path: file.Path, apply: apply})
	}
	return repair
}

func (x *exam) update(s *server, at stage, summary string, change func(*config.Server) error) *Repair {
	return x.repairOf(s, at, summary, func(data []byte) ([]byte, error) { return wrap.Update(x.Env, data, s.Name, change) })
}

func (x *exam) wrapEdit(s *server) func([]byte) ([]byte, error) {
	return func(data []byte) ([]byte, error) { return wrap.Wrap(x.Env, data, s.Name, nil) }
}

// wrapRepair runs a server through the proxy, if it can be.
func (x *exam) wrapRepair(s *server, why string) *Repair {
	if _, err := wrap.Outer(x.Env, wrap.Spec{Server: s.Server}); err != nil || wrap.IsWrapped(s.outer) || !x.canWrap(s) {
		return nil
	}
	return x.repairOf(s, stageWrap, fmt.Sprintf("Run %q through clinectl's proxy, which %s", s.Name, why), x.wrapEdit(s))
}

// canWrap asks each file, because only some may hold an OAuth login.
func (x *exam) canWrap(s *server) bool {
	return !slices.ContainsFunc(s.files, func(file *settingsFile) bool {
		entry, _ := file.doc.Lookup(s.Name)
		return wrap.CheckWrappable(entry) != nil
	})
}

// checkWrapper checks what lint cannot see of a wrapped entry. It reports whether the entry can be understood.
func (x *exam) checkWrapper(s *server) bool {
	_, wrapped, err := wrap.Read(s.outer)
	switch {
	case !wrapped:
		return true
	case err != nil:
		x.addFor(s, nil, ruleProxyBroken, s.hosts, err.Error(), hintOf(err))
		return false
	case wrap.Moved(x.Env, s.outer):
		x.addFor(s, s.repair(stageLaunch, fmt.Sprintf("Point %q at this clinectl", s.Name), x.wrapEdit(s)), ruleProxyBroken, s.hosts,
			fmt.Sprintf("it runs through clinectl, which has moved away from %s", s.outer.Command), "point it at this one with: "+s.command("wrap"))
	}
	// The outer entry's name, timeout and approvals have been linted already.
	inner := s.Server
	inner.Timeout, inner.AutoApprove = 0, nil
	for _, f := range config.Warnings(inner, config.LintOptions{Hosts: s.hosts.Intersect(x.hosts), Proxied: true, Lookup: x.Env.Lookup}) {
		if f.Rule != config.HashedNameRule {
			x.keep(s.place().locate(f), nil)
		}
	}
	return true
}

// cureUnexpanded returns the repair for a ~ or a reference that some host leaves as it is.
func (x *exam) cureUnexpanded(f diag.Finding, s *server) *Repair {
	switch {
	case s == nil:
		return nil
	case f.Cure == diag.CureWrap:
		return x.wrapRepair(s, "resolves its references on every host")
	case f.Cure == diag.CureHome && !s.SameLaunch(s.MapText(x.expandHome)):
		return x.update(s, stageLaunch, fmt.Sprintf("Write the home folder for ~ in %q", s.Name), func(server *config.Server) error {
			*server = server.MapText(x.expandHome)
			return nil
		})
	}
	return nil
}

func (x *exam) expandHome(text string) string {
	if text == "~" || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, `~\`) {
		return x.Env.Home() + text[1:]
	}
	return text
}

func (x *exam) checkSecrets(s *server) {
	store := x.Secrets
	if spec, _, _ := wrap.Read(s.outer); spec.Home != "" {
		store.Env.Vars = append(slices.Clip(store.Env.Vars), "CLINECTL_HOME="+spec.Home) // where the proxy will look
	}
	missing, err := store.Missing(wrap.SecretNames(s.outer)...)
	missing = slices.DeleteFunc(missing, func(name string) bool { return x.plan.Secrets[name] != "" })
	if err == nil && len(missing) > 0 {
		err = secrets.NotSet(missing...)
	}
	if err != nil {
		x.addFor(s, nil, ruleSecretMissing, s.hosts, err.Error()+", so it cannot start", hintOf(err))
	}
}

// extractSecrets gives a server's credentials names that are free, or that its entry in another file gave the same values.
func (x *exam) extractSecrets(server config.Server) (config.Server, map[string]string) {
	if x.secretNames == nil {
		stored, _ := x.Secrets.Names() // storing reports an index that cannot be read
		x.secretNames = slices.AppendSeq(stored, maps.Keys(x.plan.Secrets))
	}
	earlier, seen := x.movedSecrets[server.Name]
	if seen {
		others := slices.DeleteFunc(slices.Clone(x.secretNames), func(name string) bool { return earlier[name] != "" })
		if moved, values := secrets.Extract(server, others...); maps.Equal(values, earlier) {
			return moved, values
		}
	}
	moved, values := secrets.Extract(server, x.secretNames...)
	x.secretNames = slices.AppendSeq(x.secretNames, maps.Keys(values))
	if !seen {
		x.movedSecrets[server.Name] = values
	}
	return moved, values
}

func (x *exam) checkPlainCredentials(s *server) {
	if _, values := secrets.Extract(s.Server); len(values) == 0 || !x.canWrap(s) {
		return
	}
	moved, values := x.extractSecrets(s.Server)
	names := slices.Sorted(maps.Keys(values))
	repair := x.update(s, stageCredentials, fmt.Sprintf("Move the credentials of %q to the secret store, as %s", s.Name, strings.Join(names, ", ")), func(server *config.Server) error {
		if !server.SameLaunch(s.Server) {
			return changedMeanwhile(s.files[0].Path)
		}
		server.Args, server.Env, server.URL, server.Headers = moved.Args, moved.Env, moved.URL, moved.Headers
		return nil
	})
	if repair != nil {
		repair.secrets = values
		repair.Note = "The server then runs through clinectl's proxy. Earlier copies of the file remain in the history until: clinectl history clear"
	}
	x.addFor(s, repair, rulePlainCredential, nil, "it holds "+diag.Count(len(values), "credential")+" in the clear", "move credentials to the secret store with: clinectl doctor --fix")
}

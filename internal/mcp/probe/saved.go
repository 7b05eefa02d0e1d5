package probe

import (
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// Saved returns the entry of this name, for Open.
func Saved(env platform.Env, files live.Files, name string) (Target, error) {
	entry, err := files.Find(name)
	if err != nil {
		return Target{}, err
	}
	server := files.Holding(name)[0].AsStarted(env, entry.Server())
	server.Disabled = server.Disabled && !files.IsOn(name)
	return savedTarget(entry, server), nil
}

func savedTarget(entry config.Entry, server config.Server) Target {
	return Target{Server: server, saved: true, login: entry.Login()}
}

// settings is the live files, judged once for all of their servers.
type settings struct {
	env        platform.Env
	files      live.Files
	hosts      host.Set
	faults     map[fileHost][]config.Fault
	unreadable []diag.Finding
}

type fileHost struct {
	path string
	host host.Host
}

func readSettings(env platform.Env, files live.Files, opts Options) settings {
	s := settings{env: env, files: files, hosts: opts.hosts(), unreadable: opts.Unreadable, faults: map[fileHost][]config.Fault{}}
	for _, file := range files {
		for _, h := range s.hosts.Intersect(file.Hosts) {
			s.faults[fileHost{file.Path, h}] = file.Doc.Judge(h, env.Lookup).Faults
		}
	}
	return s
}

func (s settings) plan(name string) plan {
	p := plan{result: newResult(name)}
	holders := s.files.Holding(name)
	for _, h := range s.hosts {
		switch broken := slices.IndexFunc(s.unreadable, func(f diag.Finding) bool { return slices.Contains(f.Hosts, string(h)) }); {
		case broken >= 0 && !holders.Hosts().Has(h):
			p.result.decide(host.Set{h}, diag.No)
			p.result.report(ruleNotLoaded.Finding([]string{string(h)}, s.unreadable[broken].Message, s.unreadable[broken].Hint))
		case !s.files.Hosts().Has(h):
			s.planAsIfRead(&p, holders[0], h)
		case !holders.Hosts().Has(h) && s.files.IsScoped(name): // its scope keeps it from this host
			p.result.decide(host.Set{h}, diag.No)
		case !holders.Hosts().Has(h):
			p.result.decide(host.Set{h}, diag.No)
			message := fmt.Sprintf("the server is in %s, but not in the file that these hosts read", s.env.Short(holders[0].Path))
			p.result.report(ruleAbsent.Finding([]string{string(h)}, message, "clinectl doctor --fix"))
		}
		for _, file := range holders {
			if file.Hosts.Has(h) {
				s.planFromFile(&p, file, h)
			}
		}
	}
	return p
}

func (s settings) planFromFile(p *plan, file live.File, h host.Host) {
	name := p.result.Name
	faults := s.faults[fileHost{file.Path, h}]
	entry, _ := file.Doc.Lookup(name)
	server, own := entry.Judge(h, s.env.Lookup)
	if file.IsScope() && len(own) == 0 { // clinectl reads this file, one entry at a time
		server = file.AsStarted(s.env, entry.Server())
		faults = nil
	}
	if host.LoadsPlugins.Has(h) && s.files.IsOn(name) { // this project may have switched it on
		server.Disabled = false
	}
	if len(own) == 0 && (len(faults) == 0 || server.Disabled) {
		p.add(h, savedTarget(entry, server))
		return
	}
	if len(own) > 0 {
		faults = own
	}
	fault := faults[0]
	culprit := "this entry"
	if fault.Server != name {
		culprit = fmt.Sprintf("the entry %q", fault.Server)
	}
	message := fmt.Sprintf("Cline loads no server from this file, because of %s: %s", culprit, fault.Message)
	finding := ruleNotLoaded.Finding([]string{string(h)}, message, "clinectl lint --fix "+diag.Shell(file.Path))
	finding.Path = file.Path
	finding.Line, finding.Column = diag.NewLines(file.Data).Position(fault.At.Index)
	p.result.decide(host.Set{h}, diag.No)
	p.result.report(finding)
}

// planAsIfRead covers a host that has no file here: its verdict is the one that the entry would get in its file.
func (s settings) planAsIfRead(p *plan, file live.File, h host.Host) {
	entry, _ := file.Doc.Lookup(p.result.Name)
	server, faults := entry.Judge(h, s.env.Lookup)
	switch {
	case len(faults) == 0:
		p.add(h, savedTarget(entry, server))
	case entry.Server().Disabled:
		p.add(h, savedTarget(entry, entry.Server()))
	default:
		p.result.decide(host.Set{h}, diag.No)
		if !slices.ContainsFunc(p.result.Findings, func(f diag.Finding) bool { return f.Rule == ruleNotLoaded.ID }) {
			p.result.report(ruleNotPortable.Finding([]string{string(h)},
				"the entry is in a file that these hosts do not read, and they would refuse it: "+faults[0].Message, ""))
		}
	}
}

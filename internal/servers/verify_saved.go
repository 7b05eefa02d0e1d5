package servers

import (
	"context"
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers/live"
	"clinectl/platform"
)

// SavedTarget returns the entry of this name, ready for probe.Open.
func SavedTarget(env platform.Env, files live.Files, name string) (probe.Target, error) {
	entry, err := files.Find(name)
	if err != nil {
		return probe.Target{}, err
	}
	server := files.Holding(name)[0].AsStarted(env, entry.Server())
	server.Disabled = server.Disabled && !files.IsOn(name)
	return probe.SavedTarget(entry, server), nil
}

// Saved is the servers of Cline's settings files, ready to be verified.
type Saved struct {
	Env   platform.Env
	Files live.Files
	// Unreadable has a finding for each further file that does not parse, with the hosts that read it.
	Unreadable []diag.Finding

	faults map[fileHost][]config.Fault // each file is judged once, for all of its servers
}

type fileHost struct {
	path string
	host host.Host
}

// Verify checks the named entries, each as every host reads it. The files must hold them.
func (s Saved) Verify(ctx context.Context, names []string, opts probe.Options) []probe.Result {
	s.faults = map[fileHost][]config.Fault{}
	for _, file := range s.Files {
		for _, h := range opts.CountedHosts().Intersect(file.Hosts) {
			s.faults[fileHost{file.Path, h}] = file.Doc.Judge(h, s.Env.Lookup).Faults
		}
	}
	results := probe.Each(names, func(name string) probe.Result {
		starts := probe.NewStarts(name)
		for _, h := range opts.CountedHosts() {
			s.addHost(&starts, h)
		}
		return starts.Verify(ctx, s.Env, opts)
	})
	for i := range results {
		results[i].Findings = append(results[i].Findings, ChangedTools(s.Env, s.Files, results[i])...)
	}
	return results
}

// addHost adds what one host would start, or else why it starts nothing.
func (s Saved) addHost(starts *probe.Starts, h host.Host) {
	name := starts.Result.Name
	holders := s.Files.Holding(name)
	only := host.Set{h}
	broken := slices.IndexFunc(s.Unreadable, func(f diag.Finding) bool { return slices.Contains(f.Hosts, string(h)) })
	switch {
	case holders.Hosts().Has(h):
		for _, file := range holders {
			if file.Hosts.Has(h) {
				s.addFromFile(starts, file, h)
			}
		}
	case broken >= 0:
		cause := s.Unreadable[broken]
		starts.Result.NotLoadedBy(only, probe.RuleNotLoaded.Finding(only.Names(), cause.Message, cause.Hint))
	case !s.Files.Hosts().Has(h):
		s.addAsIfRead(starts, holders[0], h)
	case s.Files.IsScoped(name): // its scope keeps it from this host
		starts.Result.NotLoadedBy(only)
	default:
		message := fmt.Sprintf("the server is in %s, but not in the file that these hosts read", s.Env.Short(holders[0].Path))
		starts.Result.NotLoadedBy(only, probe.RuleAbsent.Finding(only.Names(), message, "clinectl doctor --fix"))
	}
}

func (s Saved) addFromFile(starts *probe.Starts, file live.File, h host.Host) {
	name := starts.Result.Name
	faults := s.faults[fileHost{file.Path, h}]
	entry, _ := file.Doc.Lookup(name)
	server, ownFaults := entry.Judge(h, s.Env.Lookup)
	if file.IsScope() && len(ownFaults) == 0 { // clinectl reads this file, one entry at a time
		server = file.AsStarted(s.Env, entry.Server())
		faults = nil
	}
	if host.TellsProject.Has(h) && s.Files.IsOn(name) { // this project may have switched it on
		server.Disabled = false
	}
	if len(ownFaults) == 0 && (len(faults) == 0 || server.Disabled) {
		starts.Add(h, probe.SavedTarget(entry, server))
		return
	}
	fault := slices.Concat(ownFaults, faults)[0]
	culprit := "this entry"
	if fault.Server != name {
		culprit = fmt.Sprintf("the entry %q", fault.Server)
	}
	message := fmt.Sprintf("Cline loads no server from this file, because of %s: %s", culprit, fault.Message)
	finding := probe.RuleNotLoaded.Finding([]string{string(h)}, message, "clinectl lint --fix "+diag.Shell(file.Path))
	finding.Path = file.Path
	finding.Line, finding.Column = diag.NewLines(file.Data).Position(fault.At.Index)
	starts.Result.NotLoadedBy(host.Set{h}, finding)
}

// addAsIfRead covers a host that has no file here. It gets the verdict that the entry would get in its file.
func (s Saved) addAsIfRead(starts *probe.Starts, file live.File, h host.Host) {
	entry, _ := file.Doc.Lookup(starts.Result.Name)
	server, faults := entry.Judge(h, s.Env.Lookup)
	isReported := slices.ContainsFunc(starts.Result.Findings, func(f diag.Finding) bool { return f.Rule == probe.RuleNotLoaded.ID })
	switch {
	case len(faults) == 0:
		starts.Add(h, probe.SavedTarget(entry, server))
	case entry.Server().Disabled:
		starts.Add(h, probe.SavedTarget(entry, entry.Server()))
	case isReported:
		starts.Result.NotLoadedBy(host.Set{h})
	default:
		message := "the entry is in a file that these hosts do not read, and they would refuse it: " + faults[0].Message
		starts.Result.NotLoadedBy(host.Set{h}, probe.RuleNotPortable.Finding([]string{string(h)}, message, ""))
	}
}

package doctor

import (
	"fmt"

	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers"
)

// verify starts or dials the entries of the live files. A project's servers are among them only once they are synced.
func (x *exam) verify() []probe.Result {
	files, _ := x.liveFiles()
	return servers.Saved{Env: x.Env, Files: files}.Verify(x.ctx, files.Names(), probe.Options{Hosts: x.hosts})
}

// checkVerified reports what starting a server showed, with the fix where there is one.
func (x *exam) checkVerified(s *server) {
	result, wasStarted := x.verified[s.Name]
	if !wasStarted {
		result.Findings = x.rememberedFindings(s)
	}
	delete(x.verified, s.Name) // it covers every file that holds the name
	if len(result.Findings) == 0 {
		return
	}
	for _, f := range result.Findings {
		if probe.NeedsNoRun(f) || probe.CannotStart(f) && s.broken {
			continue
		}
		f.Message = fmt.Sprintf("server %q: %s", s.Name, f.Message)
		x.keep(s.place().locate(f), x.entryFix(s, f.EntryFix))
	}
}

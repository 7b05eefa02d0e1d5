package doctor

import (
	"fmt"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
)

// verify starts or dials the entries of the live files. A project's servers are among them only once they are synced.
func (x *exam) verify() []probe.Result {
	files, _ := x.liveFiles()
	return probe.VerifySaved(x.ctx, x.Env, files, files.Names(), probe.Options{Hosts: x.hosts})
}

// checkVerified reports what starting a server showed, with the cure where there is one.
func (x *exam) checkVerified(s *server) {
	result := x.verified[s.Name]
	delete(x.verified, s.Name) // it covers every file that holds the name
	if len(result.Findings) == 0 {
		return
	}
	wrapping := x.wrapRepair(s, "mends what it sends")
	for _, f := range result.Findings {
		if probe.NeedsNoRun(f) || probe.CannotStart(f) && s.broken {
			continue
		}
		f.Message = fmt.Sprintf("server %q: %s", s.Name, f.Message)
		x.keep(s.place().locate(f), x.cureVerified(s, f.Cure, wrapping))
	}
}

func (x *exam) cureVerified(s *server, cure diag.Cure, wrapping *Repair) *Repair {
	transport := map[diag.Cure]config.Transport{diag.CureSSE: config.SSE, diag.CureStreamableHTTP: config.StreamableHTTP}[cure]
	switch {
	case cure == diag.CureWrap:
		return wrapping
	case transport != "" && s.Type != config.Stdio:
		return x.update(s, stageLaunch, fmt.Sprintf("Connect to %q by %s", s.Name, transport), func(server *config.Server) error {
			server.Type = transport
			return nil
		})
	case cure == diag.CureTimeout && s.Timeout == 0:
		return x.repairOf(s, stageLaunch, fmt.Sprintf("Give %q %d seconds to start", s.Name, host.DefaultTimeout), func(data []byte) ([]byte, error) {
			return config.Update(data, s.Name, func(server *config.Server) error {
				server.Timeout = host.DefaultTimeout
				return nil
			})
		})
	}
	return nil
}

package doctor

import (
	"fmt"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/host"
	"clinectl/internal/probe"
)

// verify starts or dials the entries of the live files. A project's servers are among them only once they are synced.
func (x *exam) verify() []probe.Result {
	files, _ := x.liveFiles()
	return probe.VerifySaved(x.ctx, x.Env, files, files.Names(), probe.Options{Hosts: x.hosts})
}

// saidAlready reports whether reading the files finds what this rule of probe's does.
func saidAlready(rule string) bool {
	return slices.Contains([]string{
		"server-not-loaded", "server-not-portable", "server-absent", "server-disabled", probe.ManagedRule().ID, "server-unexpanded",
	}, rule)
}

// checkVerified reports what starting a server showed, with the cure where there is one.
func (x *exam) checkVerified(s *server) {
	findings := x.verified[s.Name]
	delete(x.verified, s.Name) // they cover every file that holds the name
	if findings == nil {
		return
	}
	wrapping := x.wrapRepair(s, "mends what it sends")
	for _, f := range findings {
		if saidAlready(f.Rule) || f.Rule == "server-cannot-start" && s.broken {
			continue
		}
		f.Message = fmt.Sprintf("server %q: %s", s.Name, f.Message)
		x.keep(s.place().locate(f), x.cureVerified(s, f, wrapping))
	}
}

func (x *exam) cureVerified(s *server, f diag.Finding, wrapping *Repair) *Repair {
	switch {
	case strings.Contains(f.Hint, "clinectl mcp wrap"):
		return wrapping
	case f.Rule == "server-wrong-transport" && s.Type != config.Stdio:
		// The entry may have been repaired since it was verified, so the finding names the transport.
		right := config.SSE
		if strings.HasSuffix(f.Hint, "--transport http") {
			right = config.StreamableHTTP
		}
		return x.update(s, stageLaunch, fmt.Sprintf("Connect to %q by %s", s.Name, right), func(server *config.Server) error {
			server.Type = right
			return nil
		})
	case f.Rule == "server-slow-start" && s.Timeout == 0:
		return x.repairOf(s, stageLaunch, fmt.Sprintf("Give %q %d seconds to start", s.Name, host.DefaultTimeout), func(data []byte) ([]byte, error) {
			return config.Update(data, s.Name, func(server *config.Server) error {
				server.Timeout = host.DefaultTimeout
				return nil
			})
		})
	}
	return nil
}

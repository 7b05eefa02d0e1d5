package probe

import (
	"time"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
)

// orphanWait is how long a server's processes get to end by themselves.
const orphanWait = 3 * time.Second

// checkForOrphans ends a started server as Cline does, and notes whether any of it keeps running.
// The proxy always ends all of its server, so a wrapped entry needs no check.
func (s *Session) checkForOrphans() {
	started, isStdio := s.link.(*stdioLink)
	if isStdio && !wrap.IsWrapped(s.seen.Server) {
		s.seen.leavesOrphans = started.process.LeavesOrphans(orphanWait)
	}
}

func (j *judgement) judgeOrphans() {
	if !j.leavesOrphans {
		return
	}
	const message = "the server keeps running after its stdin is closed, and Cline ends only the " +
		"process that it started itself, so each task leaves one more copy behind"
	hint := "have the server exit at the end of its stdin, or have the proxy end it: " +
		"clinectl mcp wrap " + j.typedName()
	j.warn(host.All, ruleOrphans.Finding(nil, message, hint).WithEntryFix(diag.FixByProxy))
}

package probe

import (
	"context"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
)

// observation is what a server did in one run.
type observation struct {
	launch

	step string // the request that was last sent
	err  error  // why it got no result

	greeting            gjson.Result // the result of initialize
	firstPage           gjson.Result // the result of tools/list: all that any host asks for
	startTook, listTook time.Duration
	tools               []gjson.Result // of every page
	laterErr            error          // why the later pages are incomplete

	stray     string // the first line on stdout that was not JSON
	announced string // a line on stdout that names a port
	glued     string // text that came in front of an answer
	stderr    string // its end, when the run ended or a request last failed
	envelope  string // how an answer broke JSON-RPC
	textID    bool   // an answer gave the request's number as a string

	askedForRoots bool // it sent roots/list
	leavesOrphans bool // some of its processes outlive the end that Cline gives it

	needsClient bool   // its authorization server registers no clients
	loginEnded  string // why the proxy's login is of no more use

	contrasted bool // it is the CLI's run, after an editor's has failed

	newOnly bool          // it refused initialize, and says that it speaks only newer versions of MCP
	cause   *diag.Finding // what further runs found to be behind err
}

// observe runs the server as far as its tools. It calls greeted, which may be nil, once the
// handshake is over.
func observe(ctx context.Context, l launch, greeted func()) observation {
	seen := observation{launch: l}
	session := connect(ctx, &seen)
	if seen.err == nil {
		if greeted != nil {
			greeted()
		}
		session.listTools(ctx)
	}
	if seen.err == nil {
		session.finishWell(ctx)
	}
	session.Close()
	return seen
}

// finishWell makes the last observations of a server that has listed its tools.
func (s *Session) finishWell(ctx context.Context) {
	s.seen.stderr = s.link.stderr()
	s.awaitOtherLists(ctx)
	s.checkForOrphans()
}

func (s *Session) listTools(ctx context.Context) {
	seen := s.seen
	began := time.Now()
	ctx, cancel := context.WithTimeoutCause(ctx, seen.wait(host.ListLimit), errTimeout)
	defer cancel()
	seen.step = methodListTools
	seen.firstPage, seen.err = s.request(ctx, methodListTools, "")
	if seen.err != nil {
		return
	}
	seen.listTook = time.Since(began)
	if !seen.lenient {
		// No host asks for more, so the later pages only serve to name what is lost. They change no
		// verdict.
		const laterPages = 3 * time.Second
		ctx, cancel = context.WithTimeoutCause(ctx, laterPages, errTimeout)
		defer cancel()
		defer func(stray string) { seen.stray = stray }(seen.stray)
	}
	seen.tools, seen.laterErr = s.follow(ctx, methodListTools, seen.firstPage)
	if errors.Is(seen.laterErr, mcp.ErrTooManyItems) {
		seen.err = seen.laterErr
	}
}

func (o *observation) greeted() bool { return o.startTook > 0 }

// checkEnvelope notes an answer that the TypeScript SDK's strict schema discards.
func (o *observation) checkEnvelope(reply gjson.Result) {
	o.textID = o.textID || reply.Get("id").Type == gjson.String
	switch {
	case reply.Get("jsonrpc").Str != "2.0":
		o.envelope = `it lacks "jsonrpc": "2.0"`
	case !reply.Get("result").IsObject():
		o.envelope = `its "result" is not an object`
	}
	reply.ForEach(func(key, _ gjson.Result) bool {
		if key.Str != "jsonrpc" && key.Str != "id" && key.Str != "result" {
			o.envelope = `it has the field "` + o.quote(key.Str) + `" beside "result"`
		}
		return true
	})
}

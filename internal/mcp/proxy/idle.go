package proxy

import (
	"runtime/debug"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/tasks"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

const (
	// defaultIdle is how long an on-demand server may go unused, unless its options say otherwise.
	defaultIdle = 10 * time.Minute
	// defaultIdleWithState is the same for one that may hold state. It leaves a person time to
	// read an answer and go on with the task.
	defaultIdleWithState = time.Hour
	// longestRecheck is how often a server that a task keeps alive is looked at again.
	longestRecheck = time.Minute
)

// stateIsLost tells the model what a restart means.
const stateIsLost = "Any state that it kept only in memory, such as open pages or a session, is lost."

// idlePolicy says when an unused server is stopped.
type idlePolicy struct {
	limit    time.Duration // 0 for never
	chosen   bool          // the limit is the person's or the team's, and not the default
	tasksDir string        // where Cline records its tasks
}

func newIdlePolicy(env platform.Env, server config.Server, options wrap.Options) idlePolicy {
	policy := idlePolicy{tasksDir: env.SessionsDir()}
	switch {
	case server.Type != config.Stdio: // closing a session would lose its state and free nothing here
	case options.Idle != "":
		policy.limit = options.Idle.Duration()
		policy.chosen = true
	case options.OnDemand:
		policy.limit = defaultIdle
	}
	return policy
}

// usage is what decides whether a server can be stopped.
type usage struct {
	lastUsed     time.Time
	busy         bool // a request waits for its reply, or a resource has a subscriber
	wrote        bool // a tool was called that is not marked as read-only
	hasNewChild  bool // it has started a process since its handshake, such as a browser
	requestCount int
}

func (u usage) mayHoldState() bool { return u.wrote || u.hasNewChild }

// timeLeft returns how long to wait before looking at a server again, or 0 if it is to stop now.
func (p idlePolicy) timeLeft(u usage) time.Duration {
	if u.busy {
		return p.limit
	}
	// Whoever chose a limit wants it kept, unless there is plainly something to lose.
	protected := u.hasNewChild || u.wrote && !p.chosen
	limit := p.limit
	if protected && !p.chosen {
		limit = defaultIdleWithState
	}
	if left := limit - time.Since(u.lastUsed); left > 0 {
		return left
	}
	if protected && tasks.AnyRunningSince(p.tasksDir, u.lastUsed) {
		return min(p.limit, longestRecheck)
	}
	return 0
}

// watchIdle has the server looked at after a while. The caller holds s.mu.
func (s *supervisor) watchIdle(r *run, after time.Duration) {
	if s.idle.limit == 0 || s.current != r {
		return
	}
	if r.idleTimer != nil {
		r.idleTimer.Stop()
	}
	const shortest = 10 * time.Millisecond // a tiny limit must not become a busy loop
	r.idleTimer = time.AfterFunc(max(after, shortest), func() { s.stopIfIdle(r) })
}

func (s *supervisor) usageOf(r *run) usage {
	processes := r.link.processCount()
	s.mu.Lock()
	defer s.mu.Unlock()
	return usage{
		lastUsed:     r.lastUsed,
		busy:         s.starting || len(r.sent) > 0 || len(s.session.subscriptions) > 0,
		wrote:        s.calledWritingTool(r),
		hasNewChild:  len(r.calledTools) > 0 && processes > r.processesAtStart,
		requestCount: r.sentCount,
	}
}

func (s *supervisor) stopIfIdle(r *run) {
	s.turn.Lock()
	defer s.turn.Unlock()
	used := s.usageOf(r)
	left := s.idle.timeLeft(used) // it may read files, so calls must not wait for it

	s.mu.Lock()
	if s.current != r || s.life.Err() != nil {
		s.mu.Unlock()
		return
	}
	if left > 0 || r.sentCount != used.requestCount {
		s.watchIdle(r, left)
		s.mu.Unlock()
		return
	}
	s.retire(r)
	if used.mayHoldState() {
		s.notice = "the server was stopped while it was idle, and started again for this call. " +
			stateIsLost
	}
	s.handlers.Add(1)
	s.mu.Unlock()

	defer s.handlers.Done()
	r.link.close(s.life)
	debug.FreeOSMemory()
}

// calledWritingTool reports whether a run has had a call that may have left state behind.
// The caller holds s.mu.
func (s *supervisor) calledWritingTool(r *run) bool {
	if len(r.calledTools) == 0 {
		return false
	}
	tools := s.relay.memory.lastTools()
	for name := range r.calledTools {
		tool, _ := tools.Find(name)
		if !tool.Get("annotations.readOnlyHint").Bool() {
			return true
		}
	}
	return false
}

// withNotice adds a notice of the proxy's to the reply to a tool call. It goes last, so that the
// server's own content keeps its place.
func withNotice(reply message, notice string) message {
	if notice == "" {
		return reply
	}
	notice = ownPrefix + notice
	if reply.failed() {
		return reply.with("error.message", quote(reply.failure.Get("message").Str+"\n"+notice))
	}
	item := `{"type":"text","text":` + quote(notice) + `}`
	if content := reply.result.Get("content"); content.Type == gjson.Null {
		return reply.with("result.content", "["+item+"]")
	}
	return reply.with("result.content.-1", item)
}

package proxy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/mcp"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// relay follows each of Cline's requests to its reply.
type relay struct {
	options     wrap.Options
	offer       func() toolset.Offer        // under the rules that Cline has at that moment
	listed      atomic.Pointer[listedTools] // nil until Cline has asked for them
	clientName  atomic.Value                // the string that the client gave in initialize
	results     *resultFiles                // nil if long results are not kept
	wholeTools  bool                        // see mcp.WholeTools
	out         clientEnd
	server      link
	masks       atomic.Pointer[masks] // they change when a server starts late
	memory      memory
	log         *callLog // nil without one
	limiter     *limiter // nil without limits
	own         ownRequests
	heapTrimmer heapTrimmer

	asked     chan struct{} // closed once a request has been taken
	askedOnce sync.Once

	mu         sync.Mutex
	waiting    map[string]*call
	concluding int           // calls that have left waiting, and whose reply is being written
	refusal    string        // why no request can be answered any more
	drained    chan struct{} // to close when nothing waits
}

// call is a request of Cline's that has no reply yet.
type call struct {
	request message
	key     string
	tool    string
	indexed *toolset.Tool // nil unless it was called through the index
	started time.Time
	ticket  *ticket // nil unless it is under a limit
}

func newRelay(options wrap.Options, out clientEnd) *relay {
	r := &relay{
		options: options,
		out:     out,
		limiter: newLimiter(options),
		own:     ownRequests{first: firstRelayID},
		asked:   make(chan struct{}),
		waiting: map[string]*call{},
	}
	r.masks.Store(&masks{})
	return r
}

// configure sets what the relay needs to know of the entry and the machine.
func (r *relay) configure(env platform.Env, spec wrap.Spec) {
	trial := env.Get(mcp.TrialVariable)
	r.wholeTools = trial == mcp.WholeTools
	r.offer = func() toolset.Offer { return toolset.NewOffer(env, spec) }
	if trial == "" { // A trial ends, and removes its files, before anyone could read them.
		r.results = newResultFiles(spec.StateDir(env))
	}
}

func (r *relay) fromClient(m message) {
	r.heapTrimmer.note(m)
	switch {
	case m.isRequest():
		r.request(m)
		r.askedOnce.Do(func() { close(r.asked) })
	case r.server == nil:
	case m.method == methodCancelled:
		r.cancel(m)
	case m.method != methodCallTool:
		r.server.send(m)
	case r.options.Allows(m.param("name").Str) && !r.checksCalls():
		r.server.send(m) // A call without an id gets no reply, so a refused one is just dropped.
	}
}

func (r *relay) request(m message) {
	c := &call{request: m, key: idKey(m.id), started: time.Now()}
	if m.method == methodInitialize {
		r.clientName.Store(strings.Clone(m.param("clientInfo").Get("name").Str))
	}
	isTool := m.method == methodCallTool
	if isTool {
		c.tool = m.param("name").Str
	}
	if isTool && r.limiter != nil {
		c.ticket = &ticket{done: make(chan struct{})}
	}
	r.mu.Lock()
	refusal := r.refusal
	earlier := r.waiting[c.key]
	r.waiting[c.key] = c
	r.mu.Unlock()
	if earlier != nil { // a client that reuses an id must not use up the limit
		r.limiter.release(earlier.ticket)
	}
	switch {
	case refusal != "":
		r.fail(c, outcomeError, codeInternal, refusal)
	case isTool && r.checksCalls():
		r.checkCall(c)
	case isTool && !r.options.Allows(c.tool):
		r.deny(c)
	default:
		r.forward(c)
	}
}

func (r *relay) deny(c *call) {
	r.fail(c, outcomeDenied, codeInvalidParams, fmt.Sprintf("the tool %q is not allowed", c.tool))
}

func (r *relay) forward(c *call) {
	switch {
	case r.checksCalls() && r.find(c.request.id) != c: // cancelled while it was checked
	case c.ticket != nil:
		r.enqueue(c)
	default:
		r.server.send(c.request)
	}
}

func (r *relay) cancel(m message) {
	c := r.find(m.param("requestId"))
	if c == nil {
		r.server.send(m)
		return
	}
	r.settle(c, func() {
		r.log.add(c, *r.masks.Load(), ending{outcome: outcomeCancelled})
		if c.ticket == nil || c.ticket.withdraw() {
			r.server.send(m)
		}
	})
}

func (r *relay) fromServer(m message) {
	r.heapTrimmer.note(m)
	m = r.masks.Load().message(m)
	if m.method == "notifications/tools/list_changed" {
		r.memory.forgetTools()
	}
	if !m.isReply() {
		r.out.write(m)
		return
	}
	if r.own.claim(m) {
		return
	}
	switch c := r.find(m.id); {
	case c == nil:
		r.out.write(m)
	case c.request.method == methodCallTool, c.request.method == methodRead:
		r.answerCall(c, m)
	case m.failed():
		if isOptionalList(c.request.method) && m.failure.Get("code").Int() == codeNoMethod {
			// Otherwise each window of an editor would start the server to hear that again.
			r.noteList(c.request.method, nil)
		}
		r.answer(c, m, ending{outcome: outcomeError})
	case mcp.ListKey(c.request.method) != "":
		r.gatherPages(c, m)
	default:
		r.answer(c, m, ending{outcome: outcomeOK})
	}
}

func (r *relay) find(id gjson.Result) *call {
	key := idKey(id)
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.waiting[key]
}

// replace puts another call in the place of c, and reports false if c has ended meanwhile.
func (r *relay) replace(c, other *call) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting[c.key] != c {
		return false
	}
	r.waiting[c.key] = other
	return true
}

// settle ends a call with conclude, unless something else has ended it.
func (r *relay) settle(c *call, conclude func()) {
	r.mu.Lock()
	isFirst := r.waiting[c.key] == c
	if isFirst {
		delete(r.waiting, c.key)
		r.concluding++
	}
	r.mu.Unlock()
	if !isFirst {
		return
	}
	conclude()
	r.limiter.release(c.ticket)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.concluding--
	r.noteIdle()
}

func (r *relay) answer(c *call, reply message, end ending) {
	r.settle(c, func() {
		if end.size == 0 {
			end.size = len(reply.raw)
		}
		r.log.add(c, *r.masks.Load(), end)
		r.out.write(reply)
	})
}

func (r *relay) fail(c *call, outcome outcome, code int, reason string) {
	r.answer(c, newError(c.request.id, code, reason), ending{outcome: outcome})
}

func (r *relay) failAll(reason string) {
	r.mu.Lock()
	calls := slices.Collect(maps.Values(r.waiting))
	r.mu.Unlock()
	slices.SortFunc(calls, func(a, b *call) int { return a.started.Compare(b.started) })
	for _, c := range calls {
		r.fail(c, outcomeError, codeInternal, reason)
	}
}

// refuseAll fails the waiting calls, and all that come later.
func (r *relay) refuseAll(reason string) {
	r.mu.Lock()
	if r.refusal == "" {
		r.refusal = reason
	}
	r.mu.Unlock()
	r.failAll(reason)
}

// idle returns a channel that is closed when every call has had its reply.
func (r *relay) idle() <-chan struct{} {
	drained := make(chan struct{})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.drained = drained
	r.noteIdle()
	return drained
}

func (r *relay) noteIdle() {
	if r.drained != nil && len(r.waiting) == 0 && r.concluding == 0 {
		close(r.drained)
		r.drained = nil
	}
}

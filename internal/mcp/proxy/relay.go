package proxy

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/mcp"
	"clinectl/internal/mcp/wrap"
)

// relay follows each of Cline's requests to its reply.
type relay struct {
	options     wrap.Options
	approved    []string
	wholeTools  bool // see mcp.WholeTools
	out         *clientWriter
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
	usage   string // the tool's, if it was called through the index
	started time.Time
	ticket  *ticket // nil unless it is under a limit
}

func newRelay(options wrap.Options, out io.Writer, clientGone func()) *relay {
	r := &relay{
		options: options, out: &clientWriter{out: bufio.NewWriterSize(out, pipeBuffer), broken: clientGone},
		limiter: newLimiter(options), own: ownRequests{first: firstRelayID},
		asked: make(chan struct{}), waiting: map[string]*call{},
	}
	r.masks.Store(&masks{})
	return r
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
	case m.method != methodCallTool || r.options.Allows(m.param("name").Str) && !r.checksCalls():
		r.server.send(m)
	}
}

func (r *relay) request(m message) {
	c := &call{request: m, key: idKey(m.id), started: time.Now()}
	isTool := m.method == methodCallTool
	if isTool {
		c.tool = m.param("name").Str
	}
	if isTool && r.limiter != nil {
		c.ticket = &ticket{done: make(chan struct{})}
	}
	r.mu.Lock()
	refusal, earlier := r.refusal, r.waiting[c.key]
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
	case c.usage != "" && m.failure.Get("code").Int() == codeInvalidParams:
		r.failTool(c, outcomeToolError, m.failure.Get("message").Str+". Call it again, following: "+c.usage)
	case m.failed():
		if method := c.request.method; isOptionalList(method) && m.failure.Get("code").Int() == codeNoMethod {
			r.noteList(method, nil) // or each window of an editor would start the server to hear that again
		}
		r.answer(c, m, ending{outcome: outcomeError})
	case mcp.ListKey(c.request.method) != "":
		r.gatherPages(c, m)
	default:
		end := ending{outcome: outcomeOK, size: len(m.raw)}
		if r.log != nil && c.request.method == methodCallTool && m.toolFailed() {
			end.outcome = outcomeToolError
		}
		m, end.cut = cutResult(c.request, m, r.options.MaxResult)
		r.answer(c, m, end)
	}
}

func (r *relay) find(id gjson.Result) *call {
	key := idKey(id)
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.waiting[key]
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
	calls := slices.SortedFunc(maps.Values(r.waiting), func(a, b *call) int { return a.started.Compare(b.started) })
	r.mu.Unlock()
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

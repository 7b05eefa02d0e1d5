package proxy

import (
	"context"
	"fmt"
	"sync"
	"time"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/wrap"
)

// The bounds of the queue. Cline's CLI gives up on a call without cancelling it,
// and such a call must not run later.
const (
	maxQueued    = 256
	maxQueueWait = host.DefaultTimeout * time.Second
)

// limiter lets tool calls through in order, evenly spaced and only so many at once.
type limiter struct {
	queue    chan *call
	slots    chan struct{} // holds a value for each running call; nil for any number
	interval time.Duration
	next     time.Time // when the next call may start
}

// ticket is a call's place in the limiter.
type ticket struct {
	done chan struct{} // closed when the call has ended

	mu              sync.Mutex
	sent, withdrawn bool
}

func newLimiter(options wrap.Options) *limiter {
	if options.Rate == 0 && options.MaxConcurrent == 0 {
		return nil
	}
	l := &limiter{queue: make(chan *call, maxQueued)}
	if options.MaxConcurrent > 0 {
		l.slots = make(chan struct{}, options.MaxConcurrent)
	}
	if options.Rate > 0 {
		const longest = 365 * 24 * time.Hour // a Duration would overflow
		l.interval = time.Duration(min(float64(time.Second)/options.Rate, float64(longest)))
	}
	return l
}

func (r *relay) enqueue(c *call) {
	select {
	case r.limiter.queue <- c:
	default:
		const reason = "the queue is full: %d calls already wait for their turn; this one was not sent"
		r.fail(c, outcomeBusy, codeInternal, fmt.Sprintf(reason, maxQueued))
	}
}

func (r *relay) runQueue(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case c := <-r.limiter.queue:
			if !r.limiter.admit(ctx, c, r.server) {
				const reason = "the limit on calls leaves this one no turn within %v; it was not sent"
				r.fail(c, outcomeBusy, codeInternal, fmt.Sprintf(reason, maxQueueWait))
			}
		}
	}
}

// admit waits for a call's turn and sends it. It reports false if the turn comes too late.
func (l *limiter) admit(ctx context.Context, c *call, server link) bool {
	deadline := c.started.Add(maxQueueWait)
	if l.next.After(deadline) {
		return false
	}
	if wait := time.Until(l.next); wait > 0 {
		select {
		case <-time.After(wait):
		case <-c.ticket.done:
			return true
		case <-ctx.Done():
			return true
		}
	}
	if l.slots != nil {
		select {
		case l.slots <- struct{}{}:
		case <-time.After(time.Until(deadline)):
			return false
		case <-c.ticket.done:
			return true
		case <-ctx.Done():
			return true
		}
	}
	// Under the lock, so that a cancellation cannot overtake its call.
	c.ticket.mu.Lock()
	defer c.ticket.mu.Unlock()
	if c.ticket.withdrawn {
		l.freeSlot()
		return true
	}
	c.ticket.sent = true
	l.next = time.Now().Add(l.interval)
	server.send(c.request)
	return true
}

// withdraw keeps a call from being sent, and reports whether it has been already.
func (t *ticket) withdraw() (sent bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.withdrawn = true
	return t.sent
}

// release ends a ticket, which may be nil.
func (l *limiter) release(t *ticket) {
	if t == nil {
		return
	}
	close(t.done)
	if t.withdraw() {
		l.freeSlot()
	}
}

func (l *limiter) freeSlot() {
	if l.slots != nil {
		<-l.slots
	}
}

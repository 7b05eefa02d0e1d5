package proxy

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"clinectl/internal/mcp"
)

// noteExit deals with the end of a server's process, whatever brought it about.
func (s *supervisor) noteExit(r *run, exit serverExit) {
	r.exited <- exit

	s.mu.Lock()
	if s.current != r { // the supervisor has stopped it
		s.mu.Unlock()
		return
	}
	s.noteFailed(r, exit)
	unanswered := r.takeAll()
	// A server that Cline never got to greet has failed to start, and Cline should see that.
	isFinal := !s.restarts || !s.session.established || s.life.Err() != nil
	var reason error = exit
	if isFinal {
		s.refusal = exit
	} else {
		reason = s.explainCrash(r, exit, unanswered)
	}
	s.mu.Unlock()

	for _, request := range unanswered {
		s.relay.fromServer(newFailure(request.id, reason))
	}
	if isFinal {
		s.quit(exit.asResult())
	}
}

// noteFailed gives up on a server that has died or refused its handshake. The caller holds s.mu.
func (s *supervisor) noteFailed(r *run, cause error) {
	if s.current == r {
		s.retire(r)
		s.backoff.noteFailure(time.Since(r.started), cause)
	}
}

// retire leaves the supervisor without a server. The caller holds s.mu.
func (s *supervisor) retire(r *run) {
	s.current = nil
	if r.idleTimer != nil {
		r.idleTimer.Stop()
	}
}

// explainCrash returns the error for the requests that a crash has left without an answer. If no
// tool call is among them, the model hears of lost state with the next result instead.
func (s *supervisor) explainCrash(r *run, exit serverExit, unanswered []sentRequest) error {
	isCall := func(request sentRequest) bool { return request.method == methodCallTool }
	if slices.ContainsFunc(unanswered, isCall) {
		s.notice = ""
		const advice = "The call may have taken effect, so it was not sent again. " +
			"The next call starts the server again."
		return fmt.Errorf("%w\n%s %s", exit, advice, stateIsLost)
	}
	if s.calledWritingTool(r) {
		s.notice = fmt.Sprintf("the server had ended with %s, and was started again for this call. %s",
			exit.status, stateIsLost)
	}
	return exit
}

// How a server that keeps failing is slowed down.
const (
	freeRestarts = 2 // so many failures in a row cost no delay
	firstDelay   = time.Second
	longestDelay = 30 * time.Second
	// longestHeldDelay is the longest delay that a request sits out. It fails at once in a longer
	// one.
	longestHeldDelay = 2 * time.Second
	// healthyLife is how long a server must run for its earlier failures to be forgotten.
	healthyLife = time.Minute
)

// backoff counts a server's failures since it last answered a tool call.
type backoff struct {
	failures  int
	lastCause error
	nextStart time.Time
}

func (b *backoff) reset() { *b = backoff{} }

func (b *backoff) noteFailure(lived time.Duration, cause error) {
	if _, exited := errors.AsType[serverExit](cause); exited && lived > healthyLife {
		b.reset()
	}
	b.failures++
	b.lastCause = cause
	b.nextStart = time.Now().Add(b.delay())
}

// delay doubles with each failure after the free ones.
func (b *backoff) delay() time.Duration {
	if b.failures <= freeRestarts {
		return 0
	}
	const mostDoublings = 10 // more would only risk an overflow
	doublings := min(b.failures-freeRestarts-1, mostDoublings)
	return min(firstDelay<<doublings, longestDelay)
}

// waitOutBackoff returns once the server may start, or with an error if that is too far off.
func (s *supervisor) waitOutBackoff() error {
	s.mu.Lock()
	state := s.backoff
	s.mu.Unlock()

	wait := time.Until(state.nextStart)
	if wait > longestHeldDelay {
		return fmt.Errorf("it has failed %d times in a row, so it is left alone for another %v. "+
			"This request was not sent. The last failure: %w",
			state.failures, wait.Round(time.Second), state.lastCause)
	}
	if wait > 0 && !mcp.Pause(s.life, wait) {
		return errStopped
	}
	return nil
}

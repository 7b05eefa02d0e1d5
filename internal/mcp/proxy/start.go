package proxy

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"clinectl/internal/mcp"
)

var (
	errNoInitialize = errors.New("initialize has to come first")
	errStopped      = errors.New("the proxy was stopped")
)

// startNow starts the server before Cline has said anything, so that Cline itself shakes hands
// with it. If that fails, the proxy ends.
func (s *supervisor) startNow() {
	if _, err := s.openRun(); err != nil {
		s.refuse(err, err)
	}
}

// holdUntilStarted keeps a request until the server is ready, and sees to it that the server
// starts. The caller holds s.mu.
func (s *supervisor) holdUntilStarted(request message) {
	if s.session.initialize.raw == "" {
		s.failLater(request, errNoInitialize)
		return
	}
	s.held = append(s.held, request)
	if !s.starting {
		s.starting = true
		s.handlers.Go(s.startForHeld)
	}
}

// startForHeld starts the server, and sends it the requests that wait. If the start fails, they
// do, and the next request brings another try.
func (s *supervisor) startForHeld() {
	s.turn.Lock()
	defer s.turn.Unlock()

	if err := s.waitOutBackoff(); err != nil {
		s.failHeld(err)
		return
	}
	r, err := s.openRun()
	if err != nil {
		s.failHeld(err)
		return
	}
	if err := s.repeatHandshake(r); err != nil {
		s.mu.Lock()
		s.noteFailed(r, err)
		s.mu.Unlock()
		s.failHeld(err)
		r.link.close(s.life)
		return
	}
	s.relay.refreshLists() // its requests join those that are held
	s.releaseHeld(r)
}

// repeatHandshake tells a new server all that Cline has said to set up its session.
func (s *supervisor) repeatHandshake(r *run) error {
	s.mu.Lock()
	initialize := s.session.initialize
	settings := s.session.settings()
	s.mu.Unlock()

	replies := make(chan message, 1)
	request := s.relay.own.prepare(initialize, func(reply message) { replies <- reply })
	defer s.relay.own.forget(idKey(request.id))
	r.link.send(request)

	select {
	case reply := <-replies:
		if reply.failed() {
			return errors.New(reply.failure.Get("message").Str)
		}
		s.noteGreeted(r, reply.result)
	case exit := <-r.exited:
		return exit
	case <-s.life.Done():
		return errStopped
	case <-time.After(s.startLimit):
		return fmt.Errorf("it gave no answer within %v", s.startLimit)
	}

	r.link.send(initializedNotice())
	for _, setting := range settings {
		r.link.send(s.relay.own.prepare(setting, func(message) {}))
	}
	return nil
}

// releaseHeld sends the requests that have waited, and then lets new ones through.
func (s *supervisor) releaseHeld(r *run) {
	for {
		request, found := s.nextHeld(r)
		if !found {
			return
		}
		r.link.send(request)
	}
}

// nextHeld returns the next request to send to a server that has just started. When it finds none,
// the start is over.
func (s *supervisor) nextHeld(r *run) (request message, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.held) == 0 || s.life.Err() != nil {
		s.starting = false
		return message{}, false
	}
	if s.current != r { // it has died already, so the requests that it never got need another
		s.handlers.Go(s.startForHeld)
		return message{}, false
	}
	// Lists go first, so that they are remembered even if the task ends with its call.
	next := max(slices.IndexFunc(s.held, isListRequest), 0)
	request = s.held[next]
	s.held = slices.Delete(s.held, next, next+1)
	r.noteSent(request)
	return request, true
}

func isListRequest(m message) bool { return mcp.ListKey(m.method) != "" }

// failHeld ends a start that has failed.
func (s *supervisor) failHeld(cause error) {
	s.mu.Lock()
	held := s.held
	s.held = nil
	s.starting = false
	s.mu.Unlock()

	reason := "the server could not be started: " + withHint(cause)
	for _, request := range held {
		if request.method == methodCallTool {
			s.relay.fromServer(newToolResult(request.id, ownPrefix+reason, true))
		} else {
			s.relay.fromServer(newError(request.id, codeInternal, reason))
		}
	}
}

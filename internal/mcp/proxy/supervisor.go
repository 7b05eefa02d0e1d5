package proxy

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/mcp"
)

// supervisor is the link through which Cline sees one server that is always there. Behind it the
// real server may not have started yet, may have crashed, or may have been stopped for being idle.
// The supervisor starts it for the next request that needs it, and repeats Cline's handshake.
//
// It never sends a request twice, because a tool call that got no answer may still have run.
type supervisor struct {
	relay *relay
	// open starts or dials the server.
	open func(linkEvents) (serverLink, error)
	// quit ends the proxy. It gets nil if the server ended well.
	quit func(error)

	onDemand          bool
	answersFromMemory bool          // an earlier run has left all that Cline needs to begin
	restarts          bool          // false in a trial, where a crash is the thing to report
	startLimit        time.Duration // how long a handshake may take
	idle              idlePolicy

	life     context.Context // it ends at close
	endLife  context.CancelFunc
	handlers sync.WaitGroup // the goroutines that start and stop servers

	// turn is held while a server starts or stops. Two must never overlap, since a server may
	// hold a port or a lock.
	turn sync.Mutex

	mu       sync.Mutex
	session  sessionSetup
	current  *run      // nil while no server runs
	starting bool      // a start is under way, and requests wait in held
	held     []message // in the order in which they came
	backoff  backoff
	notice   string // what to tell the model with the next tool result
	refusal  error  // why no request will ever be answered
}

// newSupervisor returns one whose server is not running yet.
func newSupervisor(ctx context.Context, r *relay) *supervisor {
	s := &supervisor{relay: r, onDemand: r.options.OnDemand}
	s.life, s.endLife = context.WithCancel(ctx)
	return s
}

func (s *supervisor) send(m message) {
	s.mu.Lock()
	server, reply := s.route(m)
	s.mu.Unlock()

	if reply.raw != "" {
		s.relay.fromServer(reply)
	}
	if server == nil {
		return
	}
	server.send(m)
	if m.method == methodInitialized {
		s.relay.surveyLists()
	}
}

// route returns the link that must get a message now, or the reply that makes the server
// unnecessary, or neither if the message was held or dropped. The caller holds s.mu.
func (s *supervisor) route(m message) (link, message) {
	s.session.note(m)
	switch {
	case s.refusal != nil:
		s.failLater(m, s.refusal)
	case s.current != nil && !s.starting:
		s.current.noteSent(m)
		return s.current.link, message{}
	case m.isReply() && s.current != nil: // a server may ask something during its handshake
		return s.current.link, message{}
	case m.method == methodCancelled:
		s.dropHeld(m.param("requestId"))
	case m.isRequest() && s.life.Err() == nil:
		if reply, answered := s.answerWithoutServer(m); answered {
			return nil, reply
		}
		s.holdUntilStarted(m)
	}
	return nil, message{}
}

func (s *supervisor) dropHeld(id gjson.Result) {
	s.held = slices.DeleteFunc(s.held, func(held message) bool {
		return idKey(held.id) == idKey(id)
	})
}

// failLater answers a request with an error from another goroutine. The caller of send may hold
// the lock of a call's ticket, which the answer needs.
func (s *supervisor) failLater(request message, err error) {
	if request.isRequest() {
		go s.relay.fromServer(newFailure(request.id, err))
	}
}

// openRun starts or dials the server, and makes it the current one.
func (s *supervisor) openRun() (*run, error) {
	r := newRun()
	// The server's first words, or its exit, wait until it has been made the current one.
	installed := make(chan struct{})
	defer close(installed)
	server, err := s.open(linkEvents{
		deliver: func(m message) {
			<-installed
			s.receive(r, m)
		},
		tooLarge: func(id gjson.Result) {
			<-installed
			s.dropTooLarge(r, id)
		},
		ended: func(exit serverExit) {
			<-installed
			s.noteExit(r, exit)
		},
	})
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	r.link = server
	s.current = r
	return r, nil
}

// receive passes a message of the server's on to the relay.
func (s *supervisor) receive(r *run, m message) {
	s.mu.Lock()
	if s.current != r { // it is being stopped, and Cline is not to notice
		s.mu.Unlock()
		return
	}
	method := ""
	if m.isReply() {
		method = r.noteAnswered(m.id)
	}
	if method == methodCallTool {
		s.backoff.reset()
		m = withNotice(m, s.notice)
		s.notice = ""
	}
	wasCalled := len(r.calledTools) > 0
	s.mu.Unlock()

	if m.method == methodToolsChanged {
		s.relay.followToolChange(wasCalled)
	}
	if method == methodInitialize && !m.failed() {
		s.noteGreeted(r, m.result)
	}
	s.relay.fromServer(m)
}

// noteGreeted is called when a server has accepted initialize.
func (s *supervisor) noteGreeted(r *run, greeting gjson.Result) {
	s.relay.memory.noteGreeting(greeting)
	processes := r.link.processCount()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.session.established = true
	r.processesAtStart = processes
	s.watchIdle(r, s.idle.limit)
}

func (s *supervisor) dropTooLarge(r *run, id gjson.Result) {
	s.mu.Lock()
	var lost []sentRequest
	if request, known := r.take(id); known {
		lost = append(lost, request)
	} else { // the start of the reply does not say whose it is, so it could be anyone's
		lost = r.takeAll()
	}
	s.mu.Unlock()

	for _, request := range lost {
		s.relay.fromServer(newFailure(request.id, mcp.ErrTooLarge))
	}
}

// refuse fails every request from now on, and ends the proxy with result.
func (s *supervisor) refuse(reason, result error) {
	s.mu.Lock()
	s.refusal = reason
	s.mu.Unlock()
	s.quit(result)
}

func (s *supervisor) close(ctx context.Context) {
	s.mu.Lock()
	s.endLife() // under the lock, so that no start or stop begins after it
	s.mu.Unlock()
	s.handlers.Wait()

	s.mu.Lock()
	last := s.current
	s.mu.Unlock()
	if last != nil {
		last.link.close(ctx)
	}
}

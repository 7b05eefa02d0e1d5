package proxy

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// run is one life of a server, from its start to its exit. The supervisor's lock guards it.
type run struct {
	link    serverLink
	started time.Time
	exited  chan serverExit // gets the exit of a server that dies in a repeated handshake

	sent      map[string]sentRequest // the requests that have no reply yet
	sentCount int
	lastUsed  time.Time

	calledTools      map[string]bool
	processesAtStart int
	idleTimer        *time.Timer
}

// sentRequest is what it takes to fail a request if its server dies.
type sentRequest struct {
	id     gjson.Result
	method string
	number int
}

func newRun() *run {
	now := time.Now()
	return &run{
		started:     now,
		lastUsed:    now,
		exited:      make(chan serverExit, 1),
		sent:        map[string]sentRequest{},
		calledTools: map[string]bool{},
	}
}

// noteSent is called for each message that goes to the server.
func (r *run) noteSent(m message) {
	if m.method == methodCancelled { // a server need not answer a cancelled request
		r.noteAnswered(m.param("requestId"))
	}
	if !m.isRequest() {
		return
	}
	r.sentCount++
	r.sent[idKey(m.id)] = sentRequest{id: m.id, method: m.method, number: r.sentCount}
	if m.method == methodCallTool {
		r.noteCalled(m.param("name").Str)
	}
}

func (r *run) noteCalled(tool string) {
	const mostNames = 1000 // a client can make up any number of names
	if !r.calledTools[tool] && len(r.calledTools) < mostNames {
		r.calledTools[strings.Clone(tool)] = true
	}
}

// noteAnswered returns the method of the request that has this id, or "" if none waits.
func (r *run) noteAnswered(id gjson.Result) string {
	request, waited := r.take(id)
	if waited && request.method != methodPing {
		r.lastUsed = time.Now()
	}
	return request.method
}

// take removes a request from those that wait.
func (r *run) take(id gjson.Result) (sentRequest, bool) {
	key := idKey(id)
	request, waited := r.sent[key]
	delete(r.sent, key)
	return request, waited
}

// takeAll removes all requests that wait, and returns them in the order in which they were sent.
func (r *run) takeAll() []sentRequest {
	requests := slices.SortedFunc(maps.Values(r.sent), func(a, b sentRequest) int {
		return a.number - b.number
	})
	clear(r.sent)
	return requests
}

package proxy

import (
	"strconv"
	"sync"

	"github.com/tidwall/gjson"
)

// The ids of the proxy's own requests, a range for each layer. They are numbers that fit
// 32 bits, because a server may never have met another kind. Cline counts its own from zero.
const (
	firstRelayID   = 2_000_000_000
	firstBridgeID  = firstRelayID + idsPerLayer
	firstSessionID = firstBridgeID + idsPerLayer
	firstPingID    = firstSessionID + idsPerLayer
	idsPerLayer    = 10_000_000
)

// ownRequests gives the replies to one layer's own requests back to it, so that Cline never
// sees them.
type ownRequests struct {
	first int

	mu      sync.Mutex
	count   int
	waiting map[string]func(reply message)
}

// prepare returns the request with an id of its own. Then will get the reply, once.
func (o *ownRequests) prepare(request message, then func(reply message)) message {
	o.mu.Lock()
	defer o.mu.Unlock()
	id := strconv.Itoa(o.first + o.count%idsPerLayer)
	o.count++
	if o.waiting == nil {
		o.waiting = map[string]func(message){}
	}
	o.waiting[id] = then
	return request.with("id", id)
}

// claim reports whether one of these requests waits for a reply, and hands it over.
func (o *ownRequests) claim(reply message) bool {
	if reply.id.Type != gjson.Number || reply.id.Num < float64(o.first) {
		return false
	}
	o.mu.Lock()
	key := idKey(reply.id)
	then := o.waiting[key]
	delete(o.waiting, key)
	o.mu.Unlock()
	if then != nil {
		then(reply)
	}
	return then != nil
}

// forget gives up on a request.
func (o *ownRequests) forget(id string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.waiting, id)
}

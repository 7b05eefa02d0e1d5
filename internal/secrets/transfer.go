package secrets

import (
	"context"
	"fmt"
)

// transfer gives a stored value another name or owner. The value itself stays where it is.
type transfer struct {
	from, to claimed
	source   binding
	keep     bool // the old owner goes on using it under the old name
}

// IsGeneral reports whether the person has stored a secret of this name for no particular server.
func (b *Batch) IsGeneral(name string) bool {
	known, _ := b.known() // Commit reports a store that cannot be read
	source, found := known.stored(Person, name)
	return found && source.General
}

// OfferGeneral lets an owner have a secret that was stored for no particular server. It does so
// if the person typed the name for that owner, or if the owner is the first global server to use
// it. It reports whether the owner thereby gets a value that it could not read before.
func (b *Batch) OfferGeneral(ctx context.Context, owner Owner, name string, typed bool) bool {
	known, _ := b.known() // Commit reports a store that cannot be read
	source, found := known.stored(Person, name)
	_, isPut := b.Values[name]
	if !found || !source.General || isPut && !b.isStored[name] || b.incoming[claimed{owner, name}] {
		return false
	}
	isFirst := source.isUnclaimed() && owner.Server() != ""
	isNew := !known.resolves(owner, name) && typed && !b.named[name]
	if isFirst || isNew {
		b.add(ctx, transfer{from: claimed{Person, name}, to: claimed{owner, name}, source: source, keep: true})
	}
	return isNew
}

// Carry takes a server's secret or login along when the server gets another name or scope. It
// returns the name that the value has from then on: wanted, or a free one like it. With keep,
// other servers of the old owner go on using it.
func (b *Batch) Carry(ctx context.Context, from Owner, name string, to Owner, wanted string, keep bool) string {
	known, _ := b.known() // Commit reports a store that cannot be read
	source, found := known.readable(from, name)
	isFree := func(candidate string) bool {
		target, isStored := known.stored(to, candidate)
		return !isStored || found && target.ID == source.ID
	}
	free := wanted
	for n := 2; !isFree(free); n++ {
		free = fmt.Sprintf("%s-%d", wanted, n)
	}
	if found {
		b.add(ctx, transfer{from: claimed{from, name}, to: claimed{to, free}, source: source, keep: keep})
	}
	return free
}

// add also gives the value to the servers that are tried before the command writes.
func (b *Batch) add(ctx context.Context, t transfer) {
	if b.incoming == nil {
		b.incoming = map[claimed]bool{}
		b.isStored = map[string]bool{}
	}
	b.transfers = append(b.transfers, t)
	b.incoming[t.to] = true
	known, _ := b.known()
	// A value that cannot be read moves all the same, and a start of its server says why it fails.
	if value, err := b.Store.getValue(ctx, known.index, t.source.ID); err == nil {
		b.Put(t.to.name, value)
		b.isStored[t.to.name] = true
	}
}

func (t transfer) apply(all *owners, boundIDs map[string]int) {
	source := t.source
	if current, found := all.namesOf(t.from.owner)[t.from.name]; found && current.ID == source.ID {
		source = current
	}
	fromRepository := t.from.owner.Repository() != ""
	toRepository := t.to.owner.Repository() != ""
	others := source.withoutServer(t.from.owner)
	isUsedByOthers := t.keep || source.General || len(others.Servers) > 0 ||
		!fromRepository && toRepository && boundIDs[source.ID] > 1

	switch {
	case !isUsedByOthers:
		all.bind(t.from.owner, t.from.name, binding{})
	case fromRepository && !toRepository:
		all.bind(t.from.owner, t.from.name, binding{ID: source.ID, Shared: true})
	case !fromRepository && !t.keep && (len(others.Servers) > 0 || !toRepository):
		all.bind(t.from.owner, t.from.name, others)
	}

	target := all.namesOf(t.to.owner)[t.to.name]
	if target.ID != source.ID {
		target = binding{ID: source.ID, Login: source.Login}
		target.Shared = toRepository && (source.Shared || !fromRepository && isUsedByOthers)
	}
	all.bind(t.to.owner, t.to.name, target.withServer(t.to.owner))
}

package secrets

import (
	"context"
	"errors"
	"maps"
	"slices"

	"clinectl/internal/store"
)

// Stored is a secret that Commit has written.
type Stored struct {
	Info
	Replaced bool // it had another value
}

// Commit stores the values and runs save. If save changes nothing but fails, the secrets are as they were.
func (b *Batch) Commit(ctx context.Context, save func() error) (stored []Stored, err error) {
	previous := map[string]string{} // empty for a new secret
	var unreadable []string
	for _, name := range slices.Sorted(maps.Keys(b.Values)) {
		old, readErr := b.Store.Get(ctx, name)
		if readErr != nil && b.isStored(name) {
			unreadable = append(unreadable, name)
			continue
		}
		if stored, err = b.set(ctx, stored, name, readErr == nil && old != b.Values[name]); err != nil {
			break
		}
		previous[name] = old
	}
	if err == nil {
		err = save()
	}
	if _, partial := errors.AsType[store.PartialError](err); err != nil && !partial {
		b.restore(context.WithoutCancel(ctx), previous)
		return nil, err
	}
	// A value that cannot be read could not be put back, so it is replaced last.
	for i := 0; err == nil && i < len(unreadable); i++ {
		stored, err = b.set(ctx, stored, unreadable[i], true)
	}
	return stored, err
}

func (b *Batch) set(ctx context.Context, stored []Stored, name string, replaces bool) ([]Stored, error) {
	backend, err := b.Store.Set(ctx, name, b.Values[name])
	if err != nil {
		return stored, err
	}
	return append(stored, Stored{Info: Info{Name: name, Backend: backend}, Replaced: replaces}), nil
}

// restore ignores its own failures: the error to report is the one that called for it.
func (b *Batch) restore(ctx context.Context, previous map[string]string) {
	for name, value := range previous {
		if value == "" {
			_, _ = b.Store.Remove(ctx, name)
		} else {
			_, _ = b.Store.Set(ctx, name, value)
		}
	}
}

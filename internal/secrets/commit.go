package secrets

import (
	"context"
	"errors"

	"clinectl/internal/store"
)

// Stored is a secret that Commit has written.
type Stored struct {
	Info
	Replaced bool // it had another value
}

// Commit stores the values and runs save. If save changes nothing but fails, the secrets are as they were.
func (b *Batch) Commit(ctx context.Context, save func() error) (stored []Stored, err error) {
	before, err := b.Store.readIndex()
	if err != nil && len(b.Values) > 0 {
		return nil, err
	}
	previous := map[string]string{} // empty for a new secret
	readable, unreadable := map[string]string{}, map[string]string{}
	for name, value := range b.Values {
		if old, err := b.Store.get(ctx, before, name); err != nil && before.has(name) {
			unreadable[name] = value
		} else {
			readable[name], previous[name] = value, old
		}
	}
	written, err := b.Store.setAll(ctx, readable)
	if err == nil {
		err = save()
	}
	if _, partial := errors.AsType[store.PartialError](err); err != nil && !partial {
		b.restore(context.WithoutCancel(ctx), written, previous)
		return nil, err
	}
	if err == nil { // a value that cannot be read could not be put back, so it is replaced last
		var more []Info
		more, err = b.Store.setAll(ctx, unreadable)
		written = append(written, more...)
	}
	for _, secret := range written {
		stored = append(stored, Stored{Info: secret, Replaced: before.has(secret.Name) && previous[secret.Name] != b.Values[secret.Name]})
	}
	return stored, err
}

// restore ignores its own failures: the error to report is the one that called for it.
func (b *Batch) restore(ctx context.Context, written []Info, previous map[string]string) {
	for _, secret := range written {
		if value := previous[secret.Name]; value == "" {
			_, _ = b.Store.Remove(ctx, secret.Name)
		} else {
			_, _ = b.Store.Set(ctx, secret.Name, value)
		}
	}
}

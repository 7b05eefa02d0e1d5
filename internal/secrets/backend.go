package secrets

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"clinectl/internal/diag"
)

// Backend is where a value is kept.
type Backend string

// The backends, by the names that JSON and BackendVariable use.
const (
	Keychain Backend = "keychain"
	File     Backend = "file"
)

// BackendVariable chooses the backend for new values, in place of looking for a keychain.
const BackendVariable = "CLINECTL_SECRET_STORE"

// A value ends up in one variable or argument, which Linux limits to 128 KiB.
const maxValueSize = 64 << 10

// Describe names a backend for a sentence.
func (s Store) Describe(backend Backend) string {
	if backend == Keychain {
		return "the system keychain"
	}
	return "the owner-only file " + s.Env.Short(s.Path())
}

func validate(name, value string) error {
	switch {
	case value == "":
		return diag.Refuse("the value is empty; nothing was stored").
			WithHint("type it at the prompt, or pipe it in: %s", diag.UserShell().FromFile("clinectl secret set NAME", "FILE"))
	case len(value) > maxValueSize:
		return diag.Fail("the value is over the limit of %d KiB; nothing was stored", maxValueSize>>10).
			WithHint("keep it in a file, and give the server that file's path")
	case !utf8.ValidString(value) || strings.Contains(value, "\x00"):
		return diag.Refuse("the value is not UTF-8 text; nothing was stored").
			WithHint("save it as UTF-8, or encode it in a form that the server reads, such as base64")
	}
	return ValidateName(name)
}

// getValue reads the value with this id from its backend.
func (s Store) getValue(ctx context.Context, known index, id string) (string, error) {
	switch stored := known.Secrets[id]; stored.Backend {
	case File:
		return stored.Value, nil
	case Keychain:
		return s.keychain(known.Bus).get(ctx, known.item(id))
	}
	return "", NotSet(NameIn(id))
}

// newValue is a value on its way to a backend.
type newValue struct {
	text     string
	replaces string // the id of the value whose place it takes, if that is kept for undo
}

// putValues stores values by id, and writes the index once however many there are.
// If one fails, those before it are stored all the same.
func (s Store) putValues(ctx context.Context, known index, values map[string]newValue) (Backend, error) {
	to, err := s.choose(ctx)
	if err != nil || s.DryRun {
		return to.backend, err
	}
	written := map[string]record{}
	for _, id := range slices.Sorted(maps.Keys(values)) {
		var stored record
		stored, err = s.putValue(ctx, known, to, id, values[id].text)
		if err != nil {
			break
		}
		stored.Since = time.Now().Unix()
		stored.Replaces = cmp.Or(values[id].replaces, known.Secrets[id].Replaces)
		written[id] = stored
	}
	if len(written) == 0 {
		return to.backend, err
	}
	errIndex := s.editIndex(ctx, func(index *index) {
		maps.Copy(index.Secrets, written)
		index.Bus = cmp.Or(to.bus, index.Bus)
	})
	return to.backend, cmp.Or(err, errIndex)
}

func (s Store) putValue(ctx context.Context, known index, to destination, id, text string) (record, error) {
	if to.backend == File {
		if known.Secrets[id].Backend == Keychain {
			// The old value is unused from here on, so a keychain out of reach is no reason to stop.
			_ = s.keychain(known.Bus).remove(ctx, known.item(id))
		}
		return record{Backend: File, Value: text}, nil
	}
	stored := record{Backend: Keychain}
	item := known.item(id)
	if item != id {
		stored.Item = item
	}
	return stored, s.keychain(to.bus).set(ctx, item, text)
}

// deleteValues takes values out of their backends and the index.
func (s Store) deleteValues(ctx context.Context, known index, ids ...string) error {
	if len(ids) == 0 || s.DryRun {
		return nil
	}
	for _, id := range ids {
		if known.Secrets[id].Backend != Keychain {
			continue
		}
		if err := s.keychain(known.Bus).remove(ctx, known.item(id)); err != nil {
			return err
		}
	}
	return s.editIndex(ctx, func(index *index) {
		for _, id := range ids {
			delete(index.Secrets, id)
		}
	})
}

// destination is a backend, and the D-Bus address that leads to it, if any.
type destination struct {
	backend Backend
	bus     string
}

// choose returns where new values go.
func (s Store) choose(ctx context.Context) (destination, error) {
	wanted := Backend(strings.ToLower(s.Env.Get(BackendVariable)))
	switch {
	case wanted == File:
		return destination{backend: File}, nil
	case wanted != "" && wanted != Keychain:
		return destination{}, diag.Usage("%s is %q, not keychain or file", BackendVariable, wanted).
			WithHint("unset it to use the keychain where there is one")
	case !UsesBus(s.Env):
		return destination{backend: Keychain}, nil
	}
	bus, err := s.keychain("").findBus(ctx)
	switch {
	case err == nil:
		return destination{Keychain, bus}, nil
	case wanted == Keychain || ctx.Err() != nil:
		return destination{}, keychainError(err, "NAME")
	}
	return destination{backend: File}, nil
}

func (s Store) keychain(recordedBus string) keychain {
	// Unattended, the error must come well inside the 10 s that Cline's CLI gives a server to start.
	chain := keychain{wait: 3 * time.Second, usesBus: UsesBus(s.Env)}
	if s.Attended {
		chain.wait = 2 * time.Minute
	}
	addresses := []string{s.Env.Get(BusVariable), s.EditorBus, recordedBus, runtimeBus(s.Env)}
	chain.buses = slices.DeleteFunc(addresses, func(address string) bool {
		return !strings.HasPrefix(address, "unix:")
	})
	return chain
}

// Package secrets keeps credentials in the system keychain, or in an owner-only file where there is none.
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
	"clinectl/platform"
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

// Store is the secrets of one state folder.
type Store struct {
	Env    platform.Env
	DryRun bool // Set and Remove check everything and change nothing
	// Attended is true when a person is there to answer a keychain's unlock prompt, so it is worth waiting for.
	Attended bool
	// EditorBus is the editor's D-Bus address, for a process that did not inherit one.
	EditorBus string
}

// Info is what can be said of a secret without its value.
type Info struct {
	Name    string  `json:"name"`
	Backend Backend `json:"store"`
}

// List returns the secrets by name. It does not open the keychain.
func (s Store) List() ([]Info, error) {
	index, err := s.readIndex()
	list := []Info{}
	for _, name := range slices.Sorted(maps.Keys(index.Secrets)) {
		list = append(list, Info{Name: name, Backend: index.Secrets[name].Backend})
	}
	return list, err
}

// Names returns the names of the secrets, sorted.
func (s Store) Names() ([]string, error) {
	index, err := s.readIndex()
	return slices.Sorted(maps.Keys(index.Secrets)), err
}

// Missing returns those of names that were never set. It does not open the keychain.
func (s Store) Missing(names ...string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	index, err := s.readIndex()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(names), index.has), nil
}

// NotSet is the error for secrets that have no value.
func NotSet(names ...string) *diag.Error {
	commands := make([]string, len(names))
	for i, name := range names {
		commands[i] = "clinectl secret set " + diag.Shell(name)
	}
	if len(names) == 1 {
		return diag.Refuse("the secret %s is not set", names[0]).WithHint("set it with: %s", commands[0])
	}
	return diag.Refuse("the secrets %s are not set", strings.Join(names, ", ")).
		WithHint("set them with: %s", strings.Join(commands, " && "))
}

// Get returns a secret's value.
func (s Store) Get(ctx context.Context, name string) (string, error) {
	index, err := s.readIndex()
	if err != nil {
		return "", err
	}
	return s.get(ctx, index, name)
}

func (s Store) get(ctx context.Context, index index, name string) (string, error) {
	switch record := index.Secrets[name]; record.Backend {
	case File:
		return record.Value, nil
	case Keychain:
		return s.keychain(index.Bus).get(ctx, index.item(name))
	}
	return "", NotSet(name)
}

// Set stores a value, and says where.
func (s Store) Set(ctx context.Context, name, value string) (Backend, error) {
	stored, err := s.setAll(ctx, map[string]string{name: value})
	if err != nil {
		return "", err
	}
	return stored[0].Backend, nil
}

// setAll writes the index once, however many values there are. It returns those that it stored, also beside an error.
func (s Store) setAll(ctx context.Context, values map[string]string) (stored []Info, err error) {
	names := slices.Sorted(maps.Keys(values))
	for _, name := range names {
		if err := validate(name, values[name]); err != nil {
			return nil, err
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	known, err := s.readIndex()
	if err != nil {
		return nil, err
	}
	to, err := s.choose(ctx)
	for i := 0; err == nil && i < len(names); i++ {
		if !s.DryRun {
			err = s.put(ctx, known, to, names[i], values[names[i]])
		}
		if err == nil {
			stored = append(stored, Info{Name: names[i], Backend: to.backend})
		}
	}
	if s.DryRun || len(stored) == 0 {
		return stored, err
	}
	return stored, cmp.Or(err, s.editIndex(ctx, func(index *index) {
		for _, secret := range stored {
			index.Secrets[secret.Name] = known.Secrets[secret.Name]
		}
		index.Bus = cmp.Or(to.bus, index.Bus)
	}))
}

// put gives a value to a backend, and notes that in known.
func (s Store) put(ctx context.Context, known index, to destination, name, value string) error {
	if to.backend == File {
		if known.Secrets[name].Backend == Keychain {
			// The old value is unused from here on, so a keychain that is out of reach is no reason to stop.
			_ = s.keychain(known.Bus).remove(ctx, known.item(name))
		}
		known.Secrets[name] = record{Backend: File, Value: value}
		return nil
	}
	item := known.item(name)
	if err := s.keychain(to.bus).set(ctx, item, value); err != nil {
		return err
	}
	if item == name {
		item = ""
	}
	known.Secrets[name] = record{Backend: Keychain, Item: item}
	return nil
}

// Replace gives a secret that exists a new value, in the place where it is kept.
func (s Store) Replace(ctx context.Context, name, value string) error {
	index, err := s.readIndex()
	if err != nil {
		return err
	}
	if index.Secrets[name].Backend == Keychain {
		return s.keychain(index.Bus).set(ctx, index.item(name), value)
	}
	s.Env.Vars = append(slices.Clip(s.Env.Vars), BackendVariable+"="+string(File))
	_, err = s.Set(ctx, name, value)
	return err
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

// Remove deletes a secret, and says where it was.
func (s Store) Remove(ctx context.Context, name string) (Backend, error) {
	before, err := s.readIndex()
	if err != nil {
		return "", err
	}
	backend := before.Secrets[name].Backend
	switch {
	case backend == "":
		return "", diag.UnknownName("secret", name, slices.Sorted(maps.Keys(before.Secrets)), "clinectl secret list")
	case s.DryRun:
		return backend, nil
	case backend == Keychain:
		if err := s.keychain(before.Bus).remove(ctx, before.item(name)); err != nil {
			return "", err
		}
	}
	return backend, s.editIndex(ctx, func(index *index) { delete(index.Secrets, name) })
}

// Describe names a backend for a sentence.
func (s Store) Describe(backend Backend) string {
	if backend == Keychain {
		return "the system keychain"
	}
	return "the owner-only file " + s.Env.Short(s.Path())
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
	chain.buses = slices.DeleteFunc([]string{s.Env.Get(BusVariable), s.EditorBus, recordedBus, runtimeBus(s.Env)},
		func(address string) bool {
			return !strings.HasPrefix(address, "unix:")
		})
	return chain
}

package secrets

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/zalando/go-keyring"

	"clinectl/internal/diag"
	"clinectl/platform"
)

// service is what the keychain files clinectl's items under.
const service = "clinectl"

// BusVariable holds the address of the D-Bus session, through which a Secret Service is reached.
const BusVariable = "DBUS_SESSION_BUS_ADDRESS"

var errNoService = errors.New("no Secret Service answers on the D-Bus session")

// UsesBus reports whether this system's keychain is a Secret Service on D-Bus.
func UsesBus(env platform.Env) bool { return env.OS != "darwin" && env.OS != "windows" }

// runtimeBus returns the address of the session bus that systemd keeps, if there is one.
func runtimeBus(env platform.Env) string {
	dir := env.Get("XDG_RUNTIME_DIR")
	socket := filepath.Join(dir, "bus")
	if dir != "" && platform.Exists(socket) {
		return "unix:path=" + dbus.EscapeBusAddressValue(socket)
	}
	return ""
}

// keychain is go-keyring with a deadline, and with a choice of session bus.
type keychain struct {
	wait    time.Duration
	usesBus bool
	buses   []string // to try, in order
}

func (k keychain) get(ctx context.Context, name string) (string, error) {
	value, err := k.call(ctx, func() (string, error) { return readWhole(systemItems{}, name) })
	if errors.Is(err, keyring.ErrNotFound) {
		return "", NotSet(NameIn(name))
	}
	return value, keychainError(err, name)
}

func (k keychain) set(ctx context.Context, name, value string) error {
	_, err := k.call(ctx, func() (string, error) {
		return "", writeWhole(systemItems{}, name, value)
	})
	if errors.Is(err, keyring.ErrSetDataTooBig) {
		return diag.Fail("the value is too long for the system keychain; nothing was stored").
			WithHint("keep it in the owner-only file: %s", fileCommand(name))
	}
	return keychainError(err, name)
}

func (k keychain) remove(ctx context.Context, name string) error {
	_, err := k.call(ctx, func() (string, error) { return "", removeWhole(systemItems{}, name) })
	if errors.Is(err, keyring.ErrNotFound) {
		return nil
	}
	return keychainError(err, name)
}

func (k keychain) call(ctx context.Context, use func() (string, error)) (string, error) {
	if k.usesBus {
		bus, err := k.findBus(ctx)
		if err != nil {
			return "", err
		}
		// go-keyring takes an address in no other way, and without one it would start a bus.
		if err := os.Setenv(BusVariable, bus); err != nil {
			return "", err
		}
	}
	return within(ctx, k.wait, use)
}

// findBus returns the first bus that has a Secret Service with a default collection.
func (k keychain) findBus(ctx context.Context) (string, error) {
	const busWait = 3 * time.Second
	return within(ctx, busWait, func() (string, error) {
		for _, address := range k.buses {
			if hasCollection(address) {
				return address, nil
			}
		}
		return "", errNoService
	})
}

func hasCollection(address string) bool {
	conn, err := dbus.Connect(address)
	if err != nil {
		return false
	}
	defer conn.Close()
	var collection dbus.ObjectPath
	err = conn.Object("org.freedesktop.secrets", "/org/freedesktop/secrets").
		Call("org.freedesktop.Secret.Service.ReadAlias", 0, "default").Store(&collection)
	return err == nil && collection != "/"
}

// within gives up on a call that cannot be cancelled, such as one waiting at an unlock prompt.
func within(ctx context.Context, wait time.Duration, call func() (string, error)) (string, error) {
	type result struct {
		value string
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := call()
		done <- result{value, err}
	}()
	select {
	case got := <-done:
		return got.value, got.err
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(wait):
		return "", fmt.Errorf("it gave no answer in %v", wait)
	}
}

func keychainError(err error, name string) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return diag.Fail("the system keychain is locked or out of reach (%w)", err).
		WithHint("unlock it and run: clinectl secret set %s; or do without it: %s",
			diag.Shell(NameIn(name)), fileCommand(name))
}

func fileCommand(name string) string {
	command := diag.Shell("clinectl", "secret", "set", NameIn(name))
	return diag.UserShell().WithVariable(BackendVariable, string(File), command)
}

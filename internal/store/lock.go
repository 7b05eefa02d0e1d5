package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// Longer than Cline's own wait, which ends just as a lock left by a dead writer turns stale.
const lockWait = host.LockStaleAfter + 5*time.Second

// lockOwn takes clinectl's own lock, which covers its records and every file but the settings.
func (s Store) lockOwn(ctx context.Context) (unlock func(), err error) {
	return waitFor(ctx, s.tryLockOwn)
}

// lockSettings takes Cline's lock on each file. The caller holds clinectl's own.
func (s Store) lockSettings(ctx context.Context, paths []string) (unlock func(), err error) {
	var distinct []string
	for _, path := range paths {
		if !slices.ContainsFunc(distinct, func(other string) bool { return platform.SameFile(path, other) }) {
			distinct = append(distinct, path)
		}
	}
	return waitFor(ctx, func() (func(), string, error) { return s.tryLockSettings(distinct) })
}

// waitFor calls try until it names no lock as busy.
func waitFor(ctx context.Context, try func() (unlock func(), busy string, err error)) (unlock func(), err error) {
	deadline := time.Now().Add(lockWait)
	for {
		unlock, busy, err := try()
		if err != nil || busy == "" {
			return unlock, err
		}
		if time.Now().After(deadline) {
			return nil, diag.Fail("another program has held %s for over %v; nothing was changed", busy, lockWait).
				WithHint("wait for it to finish, then run the command again")
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(host.LockPoll):
		}
	}
}

func (s Store) tryLockOwn() (unlock func(), busy string, err error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, "", s.stateError(err)
	}
	own, err := os.OpenFile(filepath.Join(s.Dir, "lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, "", s.stateError(err)
	}
	unlock = func() { _ = own.Close() }
	if !tryLockFile(own) {
		unlock()
		return nil, own.Name(), nil
	}
	return unlock, "", nil
}

// tryLockSettings takes every lock or none: one held while waiting for another would turn stale.
func (s Store) tryLockSettings(paths []string) (unlock func(), busy string, err error) {
	var owners []string
	unlock = func() {
		for _, owner := range owners {
			releaseClineLock(owner)
		}
	}
	for _, path := range paths {
		owner, err := s.tryClineLock(path)
		if err != nil {
			unlock()
			return nil, "", diag.Fail("cannot lock %s: %w; nothing was changed", path, platform.Cause(err)).
				WithHint("check the free space and permissions of %s", filepath.Dir(path))
		}
		if owner == "" {
			unlock()
			return nil, path + host.LockSuffix, nil
		}
		owners = append(owners, owner)
	}
	return unlock, "", nil
}

// releaseClineLock leaves a lock that was taken over: it then holds another owner's file.
func releaseClineLock(owner string) {
	_ = remove(owner)
	_ = remove(filepath.Dir(owner))
}

// tryClineLock follows Cline's protocol. It returns the owner file, or "" while another writer holds the lock.
func (s Store) tryClineLock(path string) (owner string, err error) {
	lock := path + host.LockSuffix
	token := lockToken(s.signature())
	staged := lock + stagedInfix + token
	if err := os.MkdirAll(staged, 0o755); err != nil {
		return "", err
	}
	if err = os.WriteFile(filepath.Join(staged, "owner."+token), []byte(token), 0o600); err == nil {
		if err = os.Rename(staged, lock); err == nil {
			return filepath.Join(lock, "owner."+token), nil
		}
	}
	_ = os.RemoveAll(staged)
	// Windows says only "access denied" of a lock that is held, and by now its owner may have released it.
	if !errors.Is(err, fs.ErrExist) && !platform.IsBusy(err) && !platform.Exists(lock) {
		return "", err
	}
	// Whoever signed with this state folder needed the lock that is held here, so it is dead: no need to wait.
	owners, _ := os.ReadDir(lock)
	if len(owners) == 1 && strings.HasSuffix(owners[0].Name(), s.signature()) {
		releaseClineLock(filepath.Join(lock, owners[0].Name()))
	} else if len(owners) == 0 {
		_ = os.Remove(lock) // half released: Unix renames over an empty folder, and Windows does not
	}
	if err := BreakStaleLock(path); !platform.IsBusy(err) {
		return "", err
	}
	return "", nil
}

// signature stands for this state folder on this machine. It takes the place of the random part of Cline's token.
func (s Store) signature() string {
	machine, _ := os.Hostname() // without it the folder alone must do
	sum := sha256.Sum256([]byte(machine + "\x00" + s.Dir))
	return base32.StdEncoding.EncodeToString(sum[:])[:randomLength]
}

func lockToken(signature string) string {
	return fmt.Sprintf("%d.%d.%s", os.Getpid(), time.Now().UnixMilli(), signature)
}

// HasStaleLock reports whether a dead writer left Cline's lock on a settings file.
func HasStaleLock(path string) bool {
	info, err := os.Stat(path + host.LockSuffix)
	return err == nil && time.Since(info.ModTime()) >= host.LockStaleAfter
}

// BreakStaleLock removes a stale lock as Cline does, and leaves a live one.
func BreakStaleLock(path string) error {
	if !HasStaleLock(path) {
		return nil
	}
	stale := path + host.LockSuffix + staleInfix + lockToken(rand.Text())
	if err := os.Rename(path+host.LockSuffix, stale); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(stale)
}

func (s Store) stateError(err error) error {
	return diag.Fail("cannot use clinectl's folder %s: %w; nothing was changed", s.Dir, platform.Cause(err)).
		WithHint("make that folder writable, or set CLINECTL_HOME to one that is")
}

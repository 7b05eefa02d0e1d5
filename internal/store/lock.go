package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// Longer than Cline's own wait, which ends just as a lock left by a dead writer turns stale.
const lockWait = host.LockStaleAfter + 5*time.Second

// lock takes Cline's lock on each settings file, and clinectl's own on everything else.
func (s Store) lock(ctx context.Context, changes []Change) (unlock func(), err error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, s.stateError(err)
	}
	var paths []string
	for _, change := range changes {
		if change.kind == kindSettings && !slices.ContainsFunc(paths, func(path string) bool { return platform.SameFile(path, change.path) }) {
			paths = append(paths, change.path)
		}
	}
	deadline := time.Now().Add(lockWait)
	for {
		unlock, busy, err := s.tryLock(paths)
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

// tryLock takes every lock or none: one held while waiting for another would turn stale.
func (s Store) tryLock(paths []string) (unlock func(), busy string, err error) {
	own, err := os.OpenFile(filepath.Join(s.Dir, "lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, "", s.stateError(err)
	}
	var owners []string
	unlock = func() {
		for _, owner := range owners {
			// If the lock was taken over, it holds another owner's file and stays.
			_ = os.Remove(owner)
			_ = os.Remove(filepath.Dir(owner))
		}
		_ = own.Close()
	}
	if !tryLockFile(own) {
		unlock()
		return nil, own.Name(), nil
	}
	for _, path := range paths {
		owner, err := tryClineLock(path)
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

// tryClineLock follows Cline's protocol. It returns the owner file, or "" while another writer holds the lock.
func tryClineLock(path string) (owner string, err error) {
	lock, token := path+host.LockSuffix, lockToken()
	staged := lock + ".tmp." + token
	if err := os.MkdirAll(staged, 0o755); err != nil {
		return "", err
	}
	if err = os.WriteFile(filepath.Join(staged, "owner."+token), []byte(token), 0o600); err == nil {
		if err = os.Rename(staged, lock); err == nil {
			return filepath.Join(lock, "owner."+token), nil
		}
	}
	_ = os.RemoveAll(staged)
	if !errors.Is(err, fs.ErrExist) && !platform.Exists(lock) {
		return "", err
	}
	return "", BreakStaleLock(path)
}

func lockToken() string {
	return fmt.Sprintf("%d.%d.%s", os.Getpid(), time.Now().UnixMilli(), rand.Text())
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
	stale := path + host.LockSuffix + ".stale." + lockToken()
	if err := os.Rename(path+host.LockSuffix, stale); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(stale)
}

func (s Store) stateError(err error) error {
	return diag.Fail("cannot use clinectl's folder %s: %w; nothing was changed", s.Dir, platform.Cause(err)).
		WithHint("make that folder writable, or set CLINECTL_HOME to one that is")
}

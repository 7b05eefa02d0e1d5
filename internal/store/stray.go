package store

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clinectl/internal/cline/host"
)

// A stray is a staged file, folder or lock that a killed command left. It can hold credentials.
const (
	stagedInfix  = ".tmp."
	staleInfix   = ".stale."
	randomLength = 26 // of rand.Text; Cline's own staged names end otherwise
)

// stagedFor returns the name of the file that a staged file or lock of clinectl's belongs to.
func stagedFor(name string) (file string, isLock, ok bool) {
	random := name[strings.LastIndexByte(name, '.')+1:]
	if len(random) != randomLength || strings.Trim(random, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") != "" {
		return "", false, false
	}
	if file, ok := strings.CutSuffix(name, stagedInfix+random); ok {
		return file, false, true
	}
	for _, infix := range []string{stagedInfix, staleInfix} {
		if file, _, ok := strings.Cut(name, host.LockSuffix+infix); ok {
			return file, true, true
		}
	}
	return "", false, false
}

func isStage(name string) bool {
	digits, ok := strings.CutPrefix(name, stagePrefix)
	return ok && digits != "" && strings.Trim(digits, "0123456789") == ""
}

// findStrays looks in clinectl's own folders, and beside the given files and folders. Of the staged
// files there it takes only those of the given ones, since the caller holds no lock on others.
func (s Store) findStrays(beside []string) (strays []string) {
	wanted := map[string]bool{}
	dirs := []string{s.Dir, s.historyDir()}
	for _, path := range beside {
		target := followLinks(path)
		wanted[path] = true
		wanted[target] = true
		dirs = append(dirs, filepath.Dir(path), filepath.Dir(target))
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		isOwn := dir == s.Dir || dir == s.historyDir()
		entries, _ := os.ReadDir(dir) // a folder that is not there has none
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			file, isLock, isStaged := stagedFor(entry.Name())
			abandonedFile := isStaged && (isOwn || wanted[filepath.Join(dir, file)]) && (!isLock || s.isAbandonedLock(entry))
			if abandonedFile || entry.IsDir() && isStage(entry.Name()) && !stage(path).inUse() {
				strays = append(strays, path)
			}
		}
	}
	return strays
}

// isAbandonedLock spares the staged lock of another clinectl that is waiting its turn.
func (s Store) isAbandonedLock(entry os.DirEntry) bool {
	info, err := entry.Info()
	isStale := err == nil && time.Since(info.ModTime()) >= host.LockStaleAfter
	return isStale || strings.HasSuffix(entry.Name(), s.signature())
}

// sweep clears the strays that findStrays finds. The caller holds the locks.
func (s Store) sweep(beside []string) {
	for _, path := range s.findStrays(beside) {
		if isStage(filepath.Base(path)) {
			stage(path).clear()
		} else {
			removeAll(path)
		}
	}
}

// Strays returns the copies that killed commands left: in clinectl's own folder, beside the
// settings files, and in the folders of skills.
func (s Store) Strays(settingsFiles, skillDirs []string) []string {
	return s.findStrays(strayPlaces(settingsFiles, skillDirs))
}

// ClearStrays deletes what Strays returns. A skill that was moved aside and never replaced is put
// back instead, or left where it is if its place has been taken.
func (s Store) ClearStrays(ctx context.Context, settingsFiles, skillDirs []string) error {
	unlock, err := s.lockOwn(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	// Locking a file creates its folder.
	settingsFiles = slices.DeleteFunc(slices.Clone(settingsFiles), func(path string) bool { return !exists(filepath.Dir(path)) })
	unlockSettings, err := s.lockSettings(ctx, settingsFiles)
	if err != nil {
		return err
	}
	defer unlockSettings()
	s.sweep(strayPlaces(settingsFiles, skillDirs))
	return nil
}

func strayPlaces(settingsFiles, skillDirs []string) []string {
	places := slices.Clone(settingsFiles)
	for _, dir := range skillDirs {
		places = append(places, filepath.Join(dir, stagePrefix))
	}
	return places
}

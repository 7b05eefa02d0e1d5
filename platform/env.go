// Package platform says where things are on macOS, Windows and Linux. It works from an injected
// environment, so every system can be tested on any.
package platform

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"clinectl/internal/cline/host"
)

// Env is the machine as clinectl sees it.
type Env struct {
	OS   string   // a GOOS value
	Dir  string   // the working folder, absolute
	Vars []string // NAME=value, as os.Environ gives them

	// Cline holds the installed hosts, whose versions the verdicts follow. Without any, they follow the checked versions.
	Cline host.Versions
}

// Current returns this process's environment.
func Current() (Env, error) {
	dir, err := os.Getwd()
	if err != nil {
		return Env{}, fmt.Errorf("cannot find the working folder: %w", err)
	}
	return Env{OS: runtime.GOOS, Dir: dir, Vars: os.Environ()}, nil
}

// Lookup returns a variable and whether it is set. Names ignore case on Windows.
func (e Env) Lookup(name string) (string, bool) {
	for _, pair := range slices.Backward(e.Vars) {
		key, value, _ := strings.Cut(pair, "=")
		if key == name || e.OS == "windows" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// Get returns a variable as Cline reads one: trimmed, so that blank means unset.
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return strings.TrimSpace(value)
}

// Home returns the person's home folder.
func (e Env) Home() string {
	name := "HOME"
	if e.OS == "windows" {
		name = "USERPROFILE"
	}
	if home := e.Get(name); home != "" {
		return home
	}
	return accountHome()
}

// ConfigDir returns the folder in which applications keep their settings.
func (e Env) ConfigDir() string {
	switch e.OS {
	case "darwin":
		return e.Join(e.Home(), "Library/Application Support")
	case "windows":
		return e.varOr("APPDATA", e.Join(e.Home(), "AppData/Roaming"))
	default:
		return e.varOr("XDG_CONFIG_HOME", e.Join(e.Home(), ".config"))
	}
}

// StateDir returns the folder of clinectl's history, trust records and fallback secret file.
func (e Env) StateDir() string {
	return e.varOr("CLINECTL_HOME", e.Join(e.ConfigDir(), "clinectl"))
}

func (e Env) varOr(name, fallback string) string {
	if value := e.Get(name); value != "" {
		return e.Abs(value)
	}
	return fallback
}

// Join joins path elements with the separator of e.OS. Elements may use "/".
func (e Env) Join(elements ...string) string {
	if e.OS != "windows" {
		return path.Join(elements...)
	}
	joined := strings.ReplaceAll(strings.Join(elements, "/"), `\`, "/")
	cleaned := path.Clean(joined)
	if strings.HasPrefix(joined, "//") {
		cleaned = "/" + cleaned // a network share
	}
	return strings.ReplaceAll(cleaned, "/", `\`)
}

// Abs resolves name against the working folder.
func (e Env) Abs(name string) string {
	absolute := strings.HasPrefix(name, "/")
	if e.OS == "windows" {
		absolute = absolute || strings.HasPrefix(name, `\`) || len(name) > 1 && name[1] == ':'
	}
	if absolute {
		return e.Join(name)
	}
	return e.Join(e.Dir, name)
}

// Short returns name for people to read: relative inside the working folder, else from "~".
func (e Env) Short(name string) string {
	separator := string(filepath.Separator)
	home := e.Home()
	if rest, ok := strings.CutPrefix(name, e.Dir+separator); ok && !strings.HasPrefix(home+separator, e.Dir+separator) {
		return rest
	}
	if rest, ok := strings.CutPrefix(name, home+separator); ok && e.OS != "windows" {
		return "~" + separator + rest
	}
	return name
}

// ProjectRoot returns the project as Cline finds it: the git top level, else the working folder.
// The home folder is never a project.
func (e Env) ProjectRoot() (root string, ok bool) {
	for dir := e.Dir; !SameFile(dir, e.Home()); dir = filepath.Dir(dir) {
		if Exists(filepath.Join(dir, ".git")) {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if SameFile(e.Dir, e.Home()) {
		return "", false
	}
	return e.Dir, true
}

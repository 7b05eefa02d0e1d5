package wrap

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/secrets"
	"clinectl/platform"
)

// Program returns the path by which an entry names this clinectl.
func Program(env platform.Env) (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", diag.Fail("cannot tell where clinectl is installed: %w", err).
			WithHint("run it by its full path")
	}
	if isOfNPM(running) {
		return withoutSpaces(keptPath(env)), nil
	}
	return withoutSpaces(lastingPath(env, running, os.Args[0])), nil
}

// lastingPath prefers a link to the running file: a package manager installs each version in a
// folder of its own, and moves the link at an upgrade.
func lastingPath(env platform.Env, running, calledAs string) string {
	file, err := filepath.EvalSymlinks(running)
	if err != nil {
		return running
	}
	var candidates []string
	for _, dir := range filepath.SplitList(env.Get("PATH")) {
		if path, ok := env.LookPath("clinectl", dir, ""); ok && filepath.IsAbs(dir) {
			candidates = append(candidates, path)
		}
	}
	if strings.ContainsAny(calledAs, `/\`) {
		candidates = append(candidates, env.Abs(calledAs))
	}
	if prefix, _, brewed := strings.Cut(file, "/Cellar/"); brewed {
		candidates = append(candidates, prefix+"/bin/clinectl")
	}
	for _, path := range candidates {
		if path != file && platform.SameFile(path, file) {
			return path
		}
	}
	return file
}

// isClinectl accepts the names that a release has, such as clinectl.exe and clinectl_linux_amd64,
// and this program under any.
func isClinectl(command string) bool {
	if strings.HasPrefix(strings.ToLower(command[strings.LastIndexAny(command, `/\`)+1:]), "clinectl") {
		return true
	}
	running, err := os.Executable()
	return err == nil && platform.SameFile(command, running)
}

// Moved reports whether a wrapped entry names a clinectl that is no longer there. Wrap repairs it.
func Moved(env platform.Env, outer config.Server) bool {
	if !IsWrapped(outer) {
		return false
	}
	_, found := env.LookPath(outer.Command, env.Get("PATH"), outer.Cwd)
	return !found
}

// SavedVariables returns the variables whose value stands in a wrapped entry in place of the
// reference that forwards it. The legacy extension writes them there whenever a server is toggled.
// Wrap repairs it.
func SavedVariables(outer config.Server) (names []string) {
	for key, value := range outer.Env {
		name, forwards := strings.CutPrefix(key, forwardPrefix)
		switch {
		case !forwards, name == secrets.BusVariable:
		case name == networkName:
			names = slices.AppendSeq(names, maps.Keys(filledIn(value)))
		case value != envReference(name):
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

package project

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/launcher"
	"clinectl/internal/lazy"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/repo"
	"clinectl/platform"
)

// Portable returns a server as the project's file should hold it, with the project's own paths
// from its root. It refuses one that would put a credential or a path of this machine in the file.
func (p *Project) Portable(server config.Server) (config.Server, error) {
	if name, found := plainCredential(server); found {
		return server, diag.Refuse("%q holds a credential in the clear, and %s is meant to be committed", server.Name, FileName).
			WithHint("write '%s' or '${env:NAME}' in its place, or use --secret", secrets.Reference(name))
	}
	// A program that PATH finds needs no folder.
	if p.isOnPath(server.Command) {
		server.Command = filepath.Base(server.Command)
	}
	if p.env.OS == "windows" {
		server = p.withoutWindowsForms(server)
	}
	local := ""
	server = server.MapText(func(text string) string {
		text = p.FromRoot(text)
		local = cmp.Or(local, p.machinePath(text))
		return text
	})
	if local != "" {
		return server, diag.Refuse("%q names %s, a path of this machine that a teammate will not have", server.Name, local).
			WithHint("move it into the project, or refer to it through a variable: '${env:NAME}'")
	}
	if server.Cwd == repo.RootVariable {
		server.Cwd = "" // the root is the default
	}
	return server, nil
}

// isOnPath reports whether an absolute command outside the project is the one that PATH finds.
func (p *Project) isOnPath(command string) bool {
	if !filepath.IsAbs(command) || p.FromRoot(command) != command {
		return false
	}
	found, isFound := p.env.LookPath(filepath.Base(command), p.env.Get("PATH"), "")
	return isFound && platform.SameFile(found, command)
}

// withoutWindowsForms writes node for node.exe, and tools/a.js for tools\a.js, which every system reads.
func (p *Project) withoutWindowsForms(server config.Server) config.Server {
	server = server.WithoutCmd()
	if !strings.ContainsAny(server.Command, `/\`) && launcher.IsRunner(server.Command) {
		server.Command = launcher.ProgramName(server.Command)
	}
	folder := p.Folder(server)
	return server.MapText(func(text string) string {
		path := text[strings.IndexByte(text, '=')+1:]
		if filepath.IsLocal(path) && platform.Exists(filepath.Join(folder, path)) {
			return strings.ReplaceAll(text, `\`, "/")
		}
		return text
	})
}

// plainCredential returns a secret's name for a credential that the server holds. A commit cannot
// be taken back, so what only looks like one counts too.
func plainCredential(server config.Server) (name string, found bool) {
	if _, plain := secrets.Extract(server); len(plain) > 0 {
		return slices.Min(slices.Collect(maps.Keys(plain))), true
	}
	for _, values := range []map[string]string{server.Env, server.Headers} {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if redact.MayBeCredential(key, values[key]) {
				return secrets.SuggestName(server.Name, key), true
			}
		}
	}
	return secrets.SuggestName(server.Name, "token"), redact.MayBeCredential("", server.URL)
}

// Paths that every Unix machine has, or that a container has inside.
var commonPaths = []string{"/tmp", "/dev/null", "/dev/stderr", "/bin/sh", "/bin/bash", "/usr/bin/env", "/var/run/docker.sock",
	"/bin", "/usr/bin", "/usr/local/bin"}

var drivePath = lazy.Pattern(`(?:^|^-[A-Za-z]|[ =;,"']|:///?)([A-Za-z]:(?:\\|/[^/])[^;,"']*)`)

// machinePath returns the first absolute path in text that leads into this machine's folders.
func (p *Project) machinePath(text string) string {
	if found := drivePath().FindStringSubmatch(text); found != nil {
		return found[1]
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(repo.PathBounds, r) })
	for _, path := range append(words, text) { // the whole text too: a Windows path holds a colon
		switch {
		case strings.HasPrefix(path, "///"): // what follows file: or sqlite:
			path = "/" + strings.TrimLeft(path, "/")
		case strings.HasPrefix(path, "-") && strings.Index(path, "/") == len("-v"):
			path = path[len("-v"):]
		}
		if !filepath.IsAbs(path) || strings.HasPrefix(path, "//") || slices.Contains(commonPaths, path) {
			continue
		}
		top, _, below := strings.Cut(filepath.ToSlash(path)[len(filepath.VolumeName(path))+1:], "/")
		if below && platform.Exists(filepath.VolumeName(path)+"/"+top) || path == p.env.Home() {
			return path
		}
	}
	return ""
}

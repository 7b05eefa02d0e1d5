package repo

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/platform"
)

// RootVariable stands for the root of a checkout in an entry.
const RootVariable = "${workspaceFolder}"

// PathBounds are what separates a path from the rest of an argument: --dir=PATH, PATH:/mount, a
// shell line.
const PathBounds = " \t=:;,\"'"

// Resolve returns a server whose paths start at the root as it must be written to work from any
// folder of this machine.
func (id Identity) Resolve(portable config.Server) config.Server {
	server := portable.MapText(func(text string) string { return strings.ReplaceAll(text, RootVariable, id.Root) })
	server.Timeout = cmp.Or(server.Timeout, host.DefaultTimeout)
	server.Timeout = min(max(server.Timeout, host.MinTimeout), host.MaxTimeout)
	if server.Type != config.Stdio {
		return server
	}
	if isRelative(server.Cwd) {
		server.Cwd = filepath.Join(id.Root, server.Cwd)
	}
	if isRelative(server.Command) && strings.ContainsAny(server.Command, `/\`) {
		base := id.Root
		if platform.Exists(filepath.Join(server.Cwd, server.Command)) {
			base = server.Cwd
		}
		server.Command = filepath.Join(base, server.Command)
	}
	return server
}

func isRelative(path string) bool { return !filepath.IsAbs(path) && !strings.HasPrefix(path, "${") }

// FromRoot replaces the root in text with the variable that stands for it.
func (id Identity) FromRoot(text string) string {
	// The person may have reached the root through a link, and typed paths that way.
	typed, _ := id.env.ProjectRoot()
	if typed != id.Root && strings.Contains(text, typed) && platform.SameFile(typed, id.Root) {
		text = id.replaceFolder(text, typed)
	}
	return id.replaceFolder(text, id.Root)
}

func (id Identity) replaceFolder(text, folder string) string {
	isWindows := id.env.OS == "windows"
	if isWindows { // there a path has many spellings
		pattern := "(?i)" + strings.ReplaceAll(regexp.QuoteMeta(folder), `\\`, `[\\/]+`)
		text = regexp.MustCompile(pattern).ReplaceAllLiteralString(text, folder)
	}
	parts := strings.Split(text, folder)
	text = parts[0]
	for _, after := range parts[1:] {
		startsPath := text == "" || strings.ContainsAny(text[len(text)-1:], PathBounds) ||
			strings.HasSuffix(text, "file://") || isWindows && strings.HasSuffix(text, "file:///")
		endsFolder := after == "" || strings.ContainsAny(after[:1], PathBounds+`/\`)
		if startsPath && endsFolder {
			text += RootVariable + filepath.ToSlash(after)
		} else {
			text += folder + after
		}
	}
	return text
}

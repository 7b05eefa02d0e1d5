package launcher

import (
	"slices"
	"strings"
)

const (
	shells       = "sh bash zsh dash fish cmd powershell pwsh wsl ssh"
	interpreters = "node python py bun deno tsx ts-node uv java ruby php sh bash"
)

// IsShell reports whether a command hands its arguments to a shell.
func IsShell(command string) bool { return has(shells, ProgramName(command)) }

// IsRunner reports whether a command is a well-known launcher, interpreter or build tool, which runs what its arguments name.
func IsRunner(command string) bool {
	name := withoutVersion(ProgramName(command))
	return has("npx npm pnpx pnpm yarn bunx uvx pipx docker podman dnx go cargo dotnet", name) ||
		has(interpreters, name) && !has(shells, name)
}

// NeedsNode reports whether a command is a script that looks for node on PATH, even when it is started by its full path.
func NeedsNode(command string) bool { return has("npx npm pnpx yarn", ProgramName(command)) }

// ForPackage returns the line that runs a package or an image that stands where a program belongs.
// A bare name is none: it could be a program that is not installed yet.
func ForPackage(command string) ([]string, bool) {
	site, _, hasPath := strings.Cut(command, "/")
	npm := Parse(NPM, command)
	pypi := Parse(PyPI, command)
	switch {
	case !hasPath && !strings.ContainsAny(command, "@="):
	case npm.Name != "" && (command[0] == '@' || npm.Version == "latest" || npm.IsPinned()):
		return []string{"npx", "-y", command}, true
	case pypi.Name != "" && strings.Contains(command, "=="):
		return []string{"uvx", command}, true
	case has("docker.io ghcr.io quay.io gcr.io mcr.microsoft.com public.ecr.aws", site) && Parse(OCI, command).Name != "":
		return []string{"docker", "run", "-i", "--rm", command}, true
	}
	return nil, false
}

func withoutVersion(program string) string { return strings.TrimRight(program, "0123456789.") }

// Bridge is a line that runs mcp-remote, which relays stdio to a URL.
type Bridge struct {
	URL     string
	Headers []Word // each is "Name: value"
}

// Bridge reports whether the line runs mcp-remote.
func (l Line) Bridge() (Bridge, bool) {
	const name = "mcp-remote"
	if l.Program != name && l.Package.Name != name && l.Command.Text != name {
		return Bridge{}, false
	}
	var bridge Bridge
	for i := 0; i < len(l.Args); i++ {
		switch arg := l.Args[i].Text; {
		case arg == "--header" && i+1 < len(l.Args):
			i++
			bridge.Headers = append(bridge.Headers, l.Args[i])
		case arg == "--header-file":
			i++
		case bridge.URL == "":
			bridge.URL = arg
		}
	}
	return bridge, true
}

// PassesIn reports whether a container is given the variable by one of the line's -e options.
func (l Line) PassesIn(variable string) bool {
	return slices.ContainsFunc(l.Options, func(o Option) bool {
		name, _, _ := strings.Cut(o.Value.Text, "=")
		prefix, isPattern := strings.CutSuffix(name, "*") // podman's
		return o.Name == "--env" && (name == variable || isPattern && strings.HasPrefix(variable, prefix))
	})
}

// StartsAnother reports whether the program is known to run a command that its arguments name.
func (l Line) StartsAnother() bool {
	return has("env sudo xargs nohup nice timeout time exec start busybox corepack mise asdf volta fnm direnv poetry pdm conda make",
		l.Program)
}

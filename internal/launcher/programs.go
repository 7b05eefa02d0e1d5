package launcher

import (
	"path"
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

// Script returns the file that an interpreter runs, if the line plainly names one. Any option that could change
// what runs, such as -c, -m or --require, makes it name none.
func (l Line) Script() (string, bool) {
	interpreter := l.Program
	if l.Registry != "" {
		interpreter = l.Package.Name // npx tsx server.ts
	}
	if !has(interpreters, withoutVersion(interpreter)) || l.Command.Text != "" {
		return "", false
	}
	folder := ""
	for i := 0; i < len(l.Args); i++ {
		switch arg := l.Args[i].Text; {
		case has(".js .mjs .cjs .ts .mts .py .jar .rb .php .sh", path.Ext(arg)) && !strings.HasPrefix(arg, "-"):
			if strings.HasPrefix(arg, "/") || strings.HasPrefix(arg, "$") || IsWindowsPath(arg) {
				folder = ""
			}
			return folder + arg, !strings.Contains(arg, "://") && !strings.HasPrefix(arg, "npm:") && !strings.HasPrefix(arg, "jsr:")
		case arg == "--directory" && interpreter == "uv" && i+1 < len(l.Args):
			i++
			folder = l.Args[i].Text + "/"
		case !has("run python -u -jar --quiet --frozen --locked --no-warnings --enable-source-maps", arg):
			return "", false
		}
	}
	return "", false
}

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

// IsEngineVariable reports whether docker or podman reads this variable itself, so that it need not be for the container.
func IsEngineVariable(name string) bool {
	name = strings.ToUpper(name)
	family, _, _ := strings.Cut(name, "_")
	return has("DOCKER PODMAN CONTAINER CONTAINERS BUILDKIT COMPOSE XDG DBUS SSH", family) || strings.HasSuffix(name, "_PROXY") ||
		has("PATH PATHEXT HOME USER USERPROFILE APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES SYSTEMROOT TMPDIR REGISTRY_AUTH_FILE", name)
}

// VariableRole says what a variable in the entry's env does to the code that the line runs.
func (l Line) VariableRole(name string) Role {
	name = strings.ToUpper(name)
	hasPrefix := func(list string) bool {
		return slices.ContainsFunc(strings.Fields(list), func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	hasSuffix := func(list string) bool {
		return slices.ContainsFunc(strings.Fields(list), func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	}
	ownPrefixes := map[Registry]string{
		NPM: "NPM_CONFIG_ PNPM_ BUN_ YARN_ COREPACK_", PyPI: "UV_ PIP_ PIPX_", NuGet: "NUGET_",
		OCI: "DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG CONTAINER_HOST CONTAINER_CONNECTION CONTAINERS_",
	}[l.Registry]
	switch {
	case has("PATH PATHEXT COMSPEC", name), hasPrefix("LD_PRELOAD LD_LIBRARY_PATH LD_AUDIT DYLD_"):
		return Redirects
	case l.Registry != OCI && has("NODE_OPTIONS NODE_PATH PYTHONPATH PYTHONHOME BASH_ENV JAVA_TOOL_OPTIONS RUBYOPT", name):
		return Redirects
	case l.Registry != "" && has("HOME USERPROFILE XDG_CONFIG_HOME", name): // where the launcher's settings are
		return Redirects
	case !hasPrefix(ownPrefixes):
		return Plain
	case hasSuffix("REGISTRY REGISTRY_SERVER _INDEX _INDEX_URL _FIND_LINKS"):
		return Source
	case hasSuffix("_YES _LOGLEVEL _UPDATE_NOTIFIER _FUND _AUDIT _OFFLINE _TIMEOUT TOKEN _USERNAME _PASSWORD _PROGRESS"):
		return Plain
	}
	return Redirects
}

// StartsAnother reports whether the program is known to run a command that its arguments name.
func (l Line) StartsAnother() bool {
	return has("env sudo xargs nohup nice timeout time exec start busybox corepack mise asdf volta fnm direnv poetry pdm conda make",
		l.Program)
}

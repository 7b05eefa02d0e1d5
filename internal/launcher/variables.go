package launcher

import (
	"slices"
	"strings"
)

// IsEngineVariable reports whether docker or podman reads this variable itself, so that it
// need not be meant for the container.
func IsEngineVariable(name string) bool {
	const (
		families = "DOCKER PODMAN CONTAINER CONTAINERS BUILDKIT COMPOSE XDG DBUS SSH"
		names    = `PATH PATHEXT HOME USER USERPROFILE APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES
			SYSTEMROOT TMPDIR REGISTRY_AUTH_FILE`
	)
	name = strings.ToUpper(name)
	family, _, _ := strings.Cut(name, "_")
	return has(families, family) || has(names, name) || strings.HasSuffix(name, "_PROXY")
}

const (
	// loaderVariables make an interpreter load code that the command line does not name.
	loaderVariables = `NODE_OPTIONS NODE_PATH PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONSAFEPATH BASH_ENV
		JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS RUBYOPT RUBYLIB PHPRC PHP_INI_SCAN_DIR
		DOTNET_STARTUP_HOOKS`
	// sourceEndings mark a package manager's setting that names a registry.
	sourceEndings = "REGISTRY REGISTRY_SERVER _INDEX _INDEX_URL _FIND_LINKS GOPROXY JSR_URL"
	// harmlessEndings mark a package manager's setting that cannot change which code runs.
	harmlessEndings = `_YES _LOGLEVEL _UPDATE_NOTIFIER _FUND _AUDIT _OFFLINE _TIMEOUT TOKEN _USERNAME
		_PASSWORD _PROGRESS _LINK_MODE _COMPILE_BYTECODE _NO_SYNC _FROZEN _LOCKED _NO_UPDATE_CHECK
		_NO_PROMPT _TERM_COLOR`
)

// VariableRole says what a variable in the entry's env does to the code that the line runs.
func (l Line) VariableRole(name string) Role {
	name = strings.ToUpper(name)
	settings := l.settingPrefixes()
	switch {
	case has("PATH PATHEXT COMSPEC", name), startsWithAny(name, "LD_PRELOAD LD_LIBRARY_PATH LD_AUDIT DYLD_"):
		return Redirects
	case l.Registry != OCI && has(loaderVariables, name):
		return Redirects
	case settings != "" && has("HOME USERPROFILE XDG_CONFIG_HOME", name):
		// The package manager reads its settings from there.
		return Redirects
	case !startsWithAny(name, settings):
		return Plain
	case endsWithAny(name, sourceEndings):
		return Source
	case endsWithAny(name, harmlessEndings):
		return Plain
	}
	return Redirects
}

// settingPrefixes returns how the variables start that configure the line's package manager.
// Some interpreters have one built in, and fetch a script's dependencies when it starts.
func (l Line) settingPrefixes() string {
	switch {
	case l.Registry == NPM, l.Program == "bun":
		return "NPM_CONFIG_ PNPM_ BUN_ YARN_ COREPACK_"
	case l.Registry == PyPI, l.Program == "uv":
		return "UV_ PIP_ PIPX_"
	case l.Registry == NuGet, l.Program == "dotnet":
		return "NUGET_"
	case l.Registry == OCI:
		return "DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG CONTAINER_HOST CONTAINER_CONNECTION CONTAINERS_"
	case l.Program == "deno":
		return "DENO_ NPM_CONFIG_ JSR_URL"
	case l.Program == "go":
		return "GOFLAGS GOPROXY GOTOOLCHAIN GOROOT GOWORK GOENV GOMODCACHE GOPATH GOCACHE GOSUMDB GONOSUMDB"
	case l.Program == "cargo":
		return "CARGO_ RUSTC RUSTFLAGS RUSTUP_"
	}
	return ""
}

func startsWithAny(name, prefixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

func endsWithAny(name, suffixes string) bool {
	return slices.ContainsFunc(strings.Fields(suffixes), func(suffix string) bool {
		return strings.HasSuffix(name, suffix)
	})
}

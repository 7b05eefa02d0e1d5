package servers

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// RecordFolder makes a command that works in this folder work wherever Cline starts it: it makes relative
// folders and commands absolute, and records this folder as cwd if the arguments depend on it.
func RecordFolder(env platform.Env, server *config.Server) error {
	if server.Type != config.Stdio {
		return nil
	}
	if server.Cwd != "" && !strings.Contains(server.Cwd, "${") {
		server.Cwd = env.Abs(server.Cwd)
		if info, err := os.Stat(server.Cwd); err != nil || !info.IsDir() {
			return diag.Refuse("the working folder %s does not exist", server.Cwd).WithHint("create it, or give --cwd another")
		}
	}
	if isRelativePath(server.Command) && platform.Exists(env.Abs(server.Command)) &&
		!platform.Exists(filepath.Join(cmp.Or(server.Cwd, os.DevNull), server.Command)) {
		server.Command = env.Abs(server.Command)
	}
	if server.Cwd == "" && needsFolder(env, *server) {
		server.Cwd = env.Dir
	}
	return nil
}

func isRelativePath(text string) bool {
	hasSeparator := strings.ContainsAny(text, "/"+string(filepath.Separator))
	return !filepath.IsAbs(text) && (text == "." || text == ".." || hasSeparator)
}

// Runners that look for their project in the working folder, and the file that marks one.
var projectRunners = map[string]string{
	"npm": "package.json", "pnpm": "package.json", "yarn": "package.json", "bun": "package.json", "deno": "deno.json",
	"uv": "pyproject.toml", "poetry": "pyproject.toml", "cargo": "Cargo.toml", "go": "go.mod",
}

func needsFolder(env platform.Env, server config.Server) bool {
	runsProject := slices.ContainsFunc(server.Args, func(arg string) bool { return arg == "run" || arg == "start" || arg == "task" })
	if marker := projectRunners[server.Command]; marker != "" && runsProject && platform.Exists(env.Abs(marker)) {
		return true
	}
	for i, arg := range server.Args {
		if _, value, isFlag := strings.Cut(arg, "="); isFlag {
			arg = value
		}
		if i > 0 && server.Args[i-1] == "-m" { // a Python module
			module, _, _ := strings.Cut(arg, ".")
			if platform.Exists(env.Abs(module)) || platform.Exists(env.Abs(module+".py")) {
				return true
			}
		}
		if namesLocalFile(env, arg) || i > 0 && server.Args[i-1] == "-c" &&
			slices.ContainsFunc(strings.Fields(arg), func(word string) bool { return namesLocalFile(env, word) }) {
			return true
		}
	}
	for _, value := range server.Env {
		if namesLocalFile(env, value) {
			return true
		}
	}
	return false
}

// namesLocalFile errs towards yes: a needless cwd does no harm, and a missing one breaks the server.
func namesLocalFile(env platform.Env, text string) bool {
	if text == "" || filepath.IsAbs(text) {
		return false
	}
	file, _, _ := strings.Cut(text, ":") // server.py:app
	lacksExtension := isRelativePath(file) && platform.Exists(env.Abs(file+".js"))
	return file != "" && (platform.Exists(env.Abs(file)) || lacksExtension)
}

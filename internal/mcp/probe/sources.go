package probe

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/watch"
	"clinectl/platform"
)

// Sources returns what to watch for changes to the servers' code: their programs, the files that
// their arguments name, and the source files around those or in their working folders.
func Sources(env platform.Env, servers []config.Server) watch.Targets {
	targets := watch.Targets{Skip: isNotSource}
	addTree := func(dir string) {
		// The home folder, or one above it, is nobody's project.
		if rest, err := filepath.Rel(dir, env.Home()); err != nil || strings.HasPrefix(rest, "..") {
			targets.Trees = append(targets.Trees, dir)
		}
	}
	for _, server := range servers {
		server = wrap.Inner(server)
		if server.Type != config.Stdio {
			continue
		}
		inside := env
		inside.Dir = env.Abs(server.Cwd)
		if server.Cwd != "" {
			addTree(inside.Dir)
		}
		if program, found := inside.LookPath(server.Command, env.Get("PATH"), ""); found {
			targets.Files = append(targets.Files, program)
		}
		for _, arg := range server.Args {
			if path := inside.Abs(arg); isSource(path) && platform.Exists(path) {
				targets.Files = append(targets.Files, path)
				addTree(filepath.Dir(path))
			}
		}
	}
	return targets
}

func isSource(path string) bool {
	return filepath.Base(path) == "package.json" || slices.Contains([]string{
		".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx",
		".py", ".go", ".mod", ".rs", ".rb", ".php",
		".java", ".jar", ".kt", ".cs", ".sh", ".toml", ".env",
	}, filepath.Ext(path))
}

// isNotSource leaves out what a server writes as it starts, which would set off the next round
// without end.
func isNotSource(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return !isSource(path)
	}
	name := filepath.Base(path)
	generated := []string{"__pycache__", "venv", "target", "dist", "build"}
	return strings.HasPrefix(name, ".") || slices.Contains(generated, name)
}

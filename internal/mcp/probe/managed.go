package probe

import (
	"fmt"
	"path/filepath"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/launcher"
	"clinectl/platform"
)

// Managed reports whether the server's command is found only through a version manager's PATH.
func Managed(env platform.Env, server config.Server) (platform.ManagedProgram, bool) {
	if server.Type != config.Stdio || server.Env["PATH"] != "" {
		return platform.ManagedProgram{}, false
	}
	if name := filepath.Base(server.Command); name != server.Command && launcher.NeedsNode(name) {
		node, managed := env.FindManaged("node") // even by its absolute path, it looks for node on PATH
		node.Path = server.Command
		return node, managed
	}
	return env.FindManaged(server.Command)
}

// PinPath records the absolute command and the PATH that it needs, if Managed finds it so.
func PinPath(env platform.Env, server *config.Server) {
	if program, ok := Managed(env, *server); ok {
		server.Command = program.Path
		server.SetEnv("PATH", program.PathVar)
	}
}

// ManagedFindings warns the editors of a server that is Managed. It starts nothing.
func ManagedFindings(env platform.Env, server config.Server, hosts host.Set) []diag.Finding {
	editors := hosts.Intersect(host.RunsInEditor)
	if len(editors) == 0 {
		return nil
	}
	program, managed := Managed(env, server)
	if !managed {
		return nil
	}
	sought := server.Command
	if filepath.Base(sought) != sought {
		sought = "node, which " + filepath.Base(sought) + " needs,"
	}
	const problem = "%s is on your PATH only through %s, " +
		"so an editor started from the desktop may not find it"
	message := fmt.Sprintf(problem, sought, program.Manager)
	hint := fmt.Sprintf("record %s and the PATH that it needs with: clinectl mcp set %s --pin-path",
		env.Short(program.Path), diag.Shell(server.Name))
	return []diag.Finding{ruleManagedPath.Finding(editors.Names(), message, hint).WithEntryFix(diag.FixCommandPath)}
}

package install

import (
	"fmt"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/host"
	"clinectl/platform"
)

var ruleManaged = diag.Rule{
	ID: "server-version-manager", Severity: diag.SeverityWarning,
	Summary: "A command is found only through a version manager's PATH",
	Explanation: "nvm, mise, pyenv and their like extend PATH in the shell's start-up files. An editor started from the desktop may not have run those, " +
		"and Cline then fails with ENOENT. `--pin-path` records the absolute command and the PATH that it needs; repeat it after changing versions.",
}

// Managed reports whether the server's command is found only through a version manager's PATH.
func Managed(env platform.Env, server config.Server) (platform.ManagedProgram, bool) {
	if server.Type != config.Stdio || server.Env["PATH"] != "" {
		return platform.ManagedProgram{}, false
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

func managedFindings(env platform.Env, server config.Server, hosts host.Set) []diag.Finding {
	program, ok := Managed(env, server)
	editors := hosts.Intersect(host.Editors)
	if !ok || len(editors) == 0 {
		return nil
	}
	return []diag.Finding{ruleManaged.Finding(editors.Names(),
		fmt.Sprintf("%s is on your PATH only through %s, so an editor started from the desktop may not find it", server.Command, program.Manager),
		fmt.Sprintf("record %s and the PATH that it needs with: clinectl mcp set %s --pin-path", env.Short(program.Path), diag.Shell(server.Name)))}
}

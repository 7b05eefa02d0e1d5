package servers

import (
	"path/filepath"

	"clinectl/config"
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

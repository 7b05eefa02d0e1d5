package wrap

import (
	"strings"

	"clinectl/config"
	"clinectl/platform"
)

// Needed is true of a server that cannot do without the proxy: it refers to a secret, the CLI's shell would alter its
// command line, or its URL is none until its references are resolved, so that the CLI would refuse the whole file.
func Needed(env platform.Env, server config.Server) bool {
	_, altered := server.AlteredByCmd(env.OS)
	isURLOnlyOnceExpanded := strings.Contains(server.URL, "${env:") && !config.IsURL(server.URL)
	return altered || len(SecretNames(server)) > 0 || isURLOnlyOnceExpanded
}

// IfNeeded returns the entry for a new server: wrapped if it cannot do without the proxy, else the server itself.
func IfNeeded(env platform.Env, server config.Server) (config.Server, error) {
	if IsWrapped(server) || !Needed(env, server) {
		return server, nil
	}
	return Outer(env, Spec{Server: server})
}

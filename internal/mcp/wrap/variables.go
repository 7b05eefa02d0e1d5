package wrap

import (
	"strings"

	"clinectl/config"
	"clinectl/internal/secrets"
	"clinectl/platform"
)

func isOwnVariable(name string) bool {
	return name == Variable || name == standInVariable || strings.HasPrefix(name, forwardPrefix)
}

// Variables returns those of Cline's variables that the proxy needs.
func (spec Spec) Variables(env platform.Env) []string {
	names := EnvNames(spec.Server)
	if len(spec.Secrets()) > 0 && secrets.UsesBus(env) {
		names = append(names, secrets.BusVariable)
	}
	if spec.Server.Type != config.Stdio {
		names = append(names, networkName)
	}
	return names
}

// forward adds to an entry's variables the references through which an extension hands over these variables of the editor's.
func forward(variables map[string]string, names ...string) {
	for _, name := range names {
		if name == networkName {
			variables[forwardPrefix+name] = networkTemplate()
		} else {
			variables[forwardPrefix+name] = envReference(name)
		}
	}
}

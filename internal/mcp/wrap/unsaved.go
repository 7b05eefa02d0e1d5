package wrap

import (
	"encoding/hex"
	"slices"

	"clinectl/config"
	"clinectl/platform"
)

// unsavedVariable carries a secret that is not stored yet. Hex keeps names apart where variables
// ignore case.
func unsavedVariable(secret string) string {
	return forwardPrefix + "SECRET_" + hex.EncodeToString([]byte(secret))
}

// WithUnsavedSecrets gives a wrapped entry, and the env in which it is tried, the values by name of secrets that
// are not stored yet. So a server is verified before anything is written. The result must never be
// saved.
func WithUnsavedSecrets(
	env platform.Env, outer config.Server, values map[string]string,
) (platform.Env, config.Server) {
	outer = outer.Clone()
	spec, _, _ := Read(outer)
	for _, name := range spec.Secrets() {
		value, pending := values[name]
		if !pending {
			continue
		}
		env.Vars = append(slices.Clip(env.Vars), unsavedVariable(name)+"="+value)
		if IsWrapped(outer) {
			outer.SetEnv(unsavedVariable(name), value)
		}
	}
	return env, outer
}

// UnsavedSecret returns the value that WithUnsavedSecrets gave this process for a secret.
func UnsavedSecret(env platform.Env, secret string) (string, bool) {
	return env.Lookup(unsavedVariable(secret))
}

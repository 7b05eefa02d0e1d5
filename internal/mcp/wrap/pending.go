package wrap

import (
	"encoding/hex"
	"slices"

	"clinectl/config"
	"clinectl/platform"
)

// pendingVariable carries a secret that is not stored yet. Hex keeps names apart where variables
// ignore case.
func pendingVariable(secret string) string {
	return forwardPrefix + "SECRET_" + hex.EncodeToString([]byte(secret))
}

// Lend gives a wrapped entry, and the env in which it is tried, the values by name of secrets that
// are not stored yet. So a server is verified before anything is written. The result must never be
// saved.
func Lend(
	env platform.Env, outer config.Server, values map[string]string,
) (platform.Env, config.Server) {
	outer = outer.Clone()
	spec, _, _ := Read(outer)
	for _, name := range spec.Secrets() {
		value, pending := values[name]
		if !pending {
			continue
		}
		env.Vars = append(slices.Clip(env.Vars), pendingVariable(name)+"="+value)
		if IsWrapped(outer) {
			outer.SetEnv(pendingVariable(name), value)
		}
	}
	return env, outer
}

// Lent returns the value that Lend gave this process for a secret.
func Lent(env platform.Env, secret string) (string, bool) { return env.Lookup(pendingVariable(secret)) }

package scope

import "clinectl/platform"

// IsPluginOn reports whether the CLI runs clinectl's plugin, and so gets a project's rules in its
// subfolders too.
func IsPluginOn(env platform.Env) bool {
	exists, _ := HasPlugin(env)
	return exists && !IsPluginOff(env)
}

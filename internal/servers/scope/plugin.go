package scope

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
	"clinectl/platform"
)

// PluginPath returns where the CLI finds clinectl's plugin.
func PluginPath(env platform.Env) string {
	return filepath.Join(env.ClineDir(), "plugins", "clinectl.js")
}

// IsSetUp reports whether the person has agreed to the plugin before.
func IsSetUp(env platform.Env) bool {
	repositories, damaged := repo.All(env)
	return needsPlugin(repositories, damaged)
}

// IsPluginOff reports whether the person has disabled the plugin in Cline.
func IsPluginOff(env platform.Env) bool {
	data, _ := platform.ReadFile(filepath.Join(env.ClineDataDir(), "settings", "global-settings.json"))
	disabled := gjson.GetBytes(data, "disabledPlugins").Array()
	return slices.ContainsFunc(disabled, func(path gjson.Result) bool {
		return platform.SameFile(path.Str, PluginPath(env))
	})
}

// HasPlugin reports whether the person has agreed to the plugin before, and whether it serves skill indexes.
func HasPlugin(env platform.Env) (exists, servesIndexes bool) {
	data, _ := platform.ReadFile(PluginPath(env))
	settings := settingsOf(data)
	return settings.Program != "", len(settings.Indexes) > 0
}

// ServeIndex plans to have the plugin bring a project's skill index to its subfolders, or no longer.
func ServeIndex(env platform.Env, root string, serve bool) store.Change {
	return store.EditFile(PluginPath(env), func(old []byte) ([]byte, error) {
		roots := slices.DeleteFunc(settingsOf(old).Indexes, func(known string) bool {
			return known == root || !platform.Exists(known)
		})
		if serve {
			roots = append(roots, root)
			slices.Sort(roots)
		}
		return writePlugin(env, old, IsSetUp(env), roots)
	})
}

// RemovePlugin plans to delete the plugin, whatever it serves.
func RemovePlugin(env platform.Env) store.Change {
	return store.EditFile(PluginPath(env), func(old []byte) ([]byte, error) { return writePlugin(env, old, false, nil) })
}

func editPlugin(env platform.Env, old []byte, scopes bool) ([]byte, error) {
	return writePlugin(env, old, scopes, settingsOf(old).Indexes)
}

func writePlugin(env platform.Env, old []byte, scopes bool, indexes []string) ([]byte, error) {
	needed := scopes || len(indexes) > 0
	foreign := old != nil && !isGenerated(old)
	switch {
	case foreign && needed:
		return nil, diag.Refuse("%s is not the plugin that clinectl generates, so it is not replaced; nothing was changed",
			PluginPath(env)).
			WithHint("give that file another name")
	case foreign:
		return old, nil
	case !needed:
		return nil, nil
	}
	program, err := wrap.Program(env)
	if err != nil {
		return nil, err
	}
	// Which of two installed copies it starts is no reason to change it.
	if current := settingsOf(old).Program; platform.Exists(current) {
		program = current
	}
	return pluginText(pluginSettings{Program: program, Home: env.StateDir(), Scopes: scopes, Indexes: indexes})
}

// UpgradePlugin gives the plugin the code of this version of clinectl, and keeps its settings.
// A task calls it, so that a fault in an older plugin ends without the person running a command.
func UpgradePlugin(env platform.Env) error {
	path, err := filepath.EvalSymlinks(PluginPath(env))
	if err != nil {
		return err
	}
	old, err := platform.ReadFile(path)
	if err != nil {
		return err
	}
	settings := settingsOf(old)
	if !isGenerated(old) || settings.Program == "" {
		return nil
	}
	current, err := pluginText(settings)
	if err != nil || bytes.Equal(current, old) {
		return err
	}
	return store.WriteCache(path, current)
}

// IsPluginOn reports whether the CLI runs clinectl's plugin, and so gets a project's rules in its
// subfolders too.
func IsPluginOn(env platform.Env) bool {
	exists, _ := HasPlugin(env)
	return exists && !IsPluginOff(env)
}

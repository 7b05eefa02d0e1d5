// Package switches reads what the person has switched off in Cline's global settings.
package switches

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/platform"
)

// Switches lists what Cline leaves out of every task.
type Switches struct {
	DisabledTools        []string // by the names that the model sees
	DisabledPlugins      []string // by the paths of their modules
	DisabledAgentPlugins []string // by the names in their manifests
}

// Path returns the file of Cline's global settings.
func Path(env platform.Env) string {
	usual := env.Join(env.ClineDataDir(), "settings", "global-settings.json")
	return cmp.Or(env.Get("CLINE_GLOBAL_SETTINGS_PATH"), usual)
}

// Read returns the switches. As in Cline, a file that cannot be read switches nothing off.
func Read(env platform.Env) Switches {
	data, err := platform.ReadFile(Path(env))
	if err != nil || !gjson.ValidBytes(data) {
		return Switches{}
	}
	return Switches{
		DisabledTools:        names(gjson.GetBytes(data, "disabledTools")),
		DisabledPlugins:      names(gjson.GetBytes(data, "disabledPlugins")),
		DisabledAgentPlugins: names(gjson.GetBytes(data, "disabledAgentPlugins")),
	}
}

func names(list gjson.Result) []string {
	if !list.IsArray() {
		return nil
	}
	var found []string
	for _, item := range list.Array() {
		if name := strings.TrimSpace(item.Str); name != "" {
			found = append(found, name)
		}
	}
	return found
}

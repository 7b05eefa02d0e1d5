package wrap

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/platform"
)

// An editor dials a plain URL itself, with its own settings for the network, but it gives a program
// that it starts almost no variables. So the entry of a wrapped URL has the editor fill in all of
// those settings. They share one variable, to keep the entry short: "NAME=${env:NAME}|…".
const (
	networkName      = "CLINECTL_NETWORK"
	networkSeparator = "|"
	// editorMark is a last part that only an editor expands, since the CLI expands nothing.
	editorMark = "${env:HOME}${env:USERPROFILE}"
)

var proxyVariables = []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"}

var networkVariables = slices.Concat(proxyVariables, []string{"NO_PROXY", "no_proxy", "NODE_EXTRA_CA_CERTS"})

// IsNetworkVariable reports whether the entry of a wrapped URL has an editor pass this variable on.
func IsNetworkVariable(name string) bool { return slices.Contains(networkVariables, name) }

// ForwardsNetwork is false of a wrapped URL whose entry an older clinectl wrote. Wrap repairs it.
func ForwardsNetwork(outer config.Server) bool {
	_, forwards := outer.Env[forwardPrefix+networkName]
	return forwards
}

func networkTemplate() string {
	var parts []string
	for _, name := range networkVariables {
		parts = append(parts, name+"="+envReference(name))
	}
	return strings.Join(append(parts, editorMark), networkSeparator)
}

// filledIn returns the network variables that an editor has written into the template.
func filledIn(template string) map[string]string {
	values := map[string]string{}
	for part := range strings.SplitSeq(template, networkSeparator) {
		name, value, _ := strings.Cut(part, "=")
		if IsNetworkVariable(name) && value != envReference(name) {
			values[name] = value
		}
	}
	return values
}

// NetworkEnv returns env with the network settings of the editor that started the proxy, if one did.
// A variable that the proxy has already is kept.
func NetworkEnv(env platform.Env) platform.Env {
	template := env.Get(forwardPrefix + networkName)
	if template == "" || strings.HasSuffix(template, editorMark) {
		return env
	}
	env = withDefaults(env, filledIn(template))
	hasProxy := slices.ContainsFunc(proxyVariables, func(name string) bool { return env.Get(name) != "" })
	if hasProxy {
		return env
	}
	return withDefaults(env, editorProxy(env))
}

func withDefaults(env platform.Env, values map[string]string) platform.Env {
	env.Vars = slices.Clip(env.Vars)
	for name, value := range values {
		if env.Get(name) == "" {
			env.Vars = append(env.Vars, name+"="+value)
		}
	}
	return env
}

// editorProxy returns an editor's "http.proxy" setting as variables. The proxy cannot tell which
// editor started it, so it prefers one that has Cline.
func editorProxy(env platform.Env) map[string]string {
	editors := env.Editors()
	if slices.ContainsFunc(editors, platform.Editor.HasCline) {
		editors = slices.DeleteFunc(editors, func(editor platform.Editor) bool { return !editor.HasCline() })
	}
	for _, editor := range editors {
		settings := readEditorSettings(editor)
		address := config.Field(settings, "http.proxy").Str
		if address == "" || config.Field(settings, "http.proxySupport").Str == "off" {
			continue
		}
		var exceptions []string
		for _, exception := range config.Field(settings, "http.noProxy").Array() {
			exceptions = append(exceptions, exception.Str)
		}
		return map[string]string{
			"HTTPS_PROXY": address,
			"HTTP_PROXY":  address,
			"NO_PROXY":    strings.Join(exceptions, ","),
		}
	}
	return nil
}

// readEditorSettings finds no setting in a file that is missing or damaged.
func readEditorSettings(editor platform.Editor) gjson.Result {
	data, err := platform.ReadFile(editor.SettingsPath())
	if _, tooDeep := config.TooDeep(data); err != nil || tooDeep {
		return gjson.Result{}
	}
	// The line end closes a comment on the last line.
	standard, err := hujson.Standardize([]byte(host.Trim(string(data)) + "\n"))
	if err != nil {
		return gjson.Result{}
	}
	return gjson.ParseBytes(bytes.TrimSpace(standard))
}

package importer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"clinectl/config"
	"clinectl/internal/lazy"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/draft"
)

var (
	hiddenValue   = lazy.Pattern(`\*{8}|\$\{secret:[^{}]+\}`)
	notInVariable = lazy.Pattern(`[^A-Za-z0-9_]+`)
)

// vsCodeInput makes VS Code ask for a value, and keep it in its own secret store.
type vsCodeInput struct {
	Type        string `json:"type"`
	ID          string `json:"id"`
	Description string `json:"description"`
	Password    bool   `json:"password"`
}

// hideCredentials puts a variable in the place of each credential and of each reference to clinectl's secret store.
func (x *exporter) hideCredentials(server config.Server) config.Server {
	shown := server.Clone()
	if !x.reveal {
		shown = server.Masked()
	}
	var names []string
	hide := func(name, text string) string {
		return hiddenValue().ReplaceAllStringFunc(text, func(hidden string) string {
			if hidden == redact.Mask && x.reveal || hidden != redact.Mask && x.Client == cline {
				return hidden
			}
			names = append(names, x.freeName(server.Name, name))
			return x.standIn(server.Name, names[len(names)-1])
		})
	}
	for _, key := range slices.Sorted(maps.Keys(shown.Env)) {
		shown.Env[key] = hide(key, shown.Env[key])
	}
	for _, key := range slices.Sorted(maps.Keys(shown.Headers)) {
		shown.Headers[key] = hide(server.Name+"_"+key, shown.Headers[key])
	}
	args := slices.Clone(shown.Args) // masked, so that no name is made of a credential
	for i, arg := range args {
		label := redact.ArgName(args[:i], arg)
		if flag, _, joined := strings.Cut(arg, "="); joined && redact.IsSecretName(flag) && !strings.ContainsAny(flag, "/ ") {
			label = flag
		} else if !redact.IsSecretName(label) {
			label = ""
		}
		shown.Args[i] = hide(server.Name+"_"+cmp.Or(strings.TrimLeft(label, "-"), "secret"), arg)
	}
	shown.Command, shown.URL = hide(server.Name+"_secret", shown.Command), hide(server.Name+"_secret", shown.URL)
	if len(names) > 0 {
		x.report(rulePlaceholder, server.Name, "its credentials are exported as "+strings.Join(names, ", "),
			"give "+x.Title+" their values; --reveal exports those that are not in the secret store")
	}
	return shown
}

// freeName returns a variable's name that no other credential has: two servers may each have an API_KEY.
func (x *exporter) freeName(server, wanted string) string {
	clean := func(name string) string {
		name = strings.ToUpper(strings.Trim(notInVariable().ReplaceAllString(name, "_"), "_"))
		if name == "" || name[0] <= '9' {
			return "MCP_" + name
		}
		return name
	}
	name := clean(wanted)
	if x.taken[name] && !strings.HasPrefix(wanted, server+"_") {
		wanted = server + "_" + wanted
		name = clean(wanted)
	}
	for n := 2; x.taken[name]; n++ {
		name = clean(wanted) + "_" + strconv.Itoa(n)
	}
	x.taken[name] = true
	return name
}

func (x *exporter) standIn(server, name string) string {
	if x.Client == cline { // an import asks for it
		return secrets.Reference(name)
	}
	if x.Client != vsCode {
		return envVariable(name)
	}
	x.inputs = append(x.inputs, vsCodeInput{Type: "promptString", ID: name, Description: name + " for " + server, Password: true})
	return draft.Input{ID: name}.Marker()
}

// translateVariables respells ${env:NAME} for the client.
func (x *exporter) translateVariables(server config.Server) config.Server {
	spelling := map[syntax]string{noSyntax: "<$1>", editorSyntax: "$0", shellSyntax: "$${$1}", geminiSyntax: "$${$1}",
		openCodeSyntax: "{env:$1}"}[x.variables]
	if x.Client == cline {
		return server
	}
	pattern := x.variables.pattern("")
	var unfilled []string
	misread := false
	server = server.MapText(func(text string) string {
		for _, found := range envReference().FindAllStringSubmatch(text, -1) {
			if pattern == nil && !x.taken[found[1]] {
				unfilled = append(unfilled, "<"+found[1]+">")
			}
		}
		misread = misread || pattern != nil && slices.ContainsFunc(pattern.FindAllString(text, -1), func(reference string) bool {
			return !strings.HasPrefix(reference, "${env:") && !strings.HasPrefix(reference, "${input:")
		})
		return envReference().ReplaceAllString(text, spelling)
	})
	if slices.Sort(unfilled); len(unfilled) > 0 {
		x.report(ruleExport, server.Name, x.Title+" expands no variable there, so the export has "+
			strings.Join(slices.Compact(unfilled), ", "), "put the values in their place")
	}
	if misread {
		x.report(ruleExport, server.Name, "a value holds text that Cline passes on as it is, but "+x.Title+" takes for a variable",
			"check the values that hold a $ or braces")
	}
	return server
}

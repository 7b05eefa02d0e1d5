package importer

import (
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

// hideCredentials puts a variable in the place of each credential, and of each reference to
// clinectl's secret store.
func (x *exporter) hideCredentials(server config.Server) config.Server {
	shown := server.Clone()
	if !x.reveal {
		shown = server.Masked()
	}
	var names []string
	hide := func(wantedName, text string) string {
		return hiddenValue().ReplaceAllStringFunc(text, func(hidden string) string {
			isMask := hidden == redact.Mask
			if isMask && x.reveal {
				return hidden // nothing was masked, so these stars belong to the value
			}
			if !isMask && x.Client == cline {
				return hidden // Cline's format keeps a reference to the secret store
			}
			name := x.freeName(server.Name, wantedName)
			names = append(names, name)
			return x.referenceTo(server.Name, name)
		})
	}
	prefix := server.Name + "_"
	for _, key := range slices.Sorted(maps.Keys(shown.Env)) {
		shown.Env[key] = hide(key, shown.Env[key])
	}
	for _, key := range slices.Sorted(maps.Keys(shown.Headers)) {
		shown.Headers[key] = hide(prefix+key, shown.Headers[key])
	}
	args := slices.Clone(shown.Args) // masked, so that no name is made of a credential
	for i, arg := range args {
		shown.Args[i] = hide(prefix+argumentLabel(args[:i], arg), arg)
	}
	shown.Command = hide(prefix+"secret", shown.Command)
	shown.URL = hide(prefix+"secret", shown.URL)
	if len(names) > 0 {
		x.report(rulePlaceholder, server.Name, "its credentials are exported as "+strings.Join(names, ", "),
			"give "+x.Title+" their values; --reveal exports those that are not in the secret store")
	}
	return shown
}

// argumentLabel returns the word after which a credential in an argument is named.
func argumentLabel(earlier []string, arg string) string {
	label := redact.ArgName(earlier, arg)
	option, _, isPair := strings.Cut(arg, "=")
	if isPair && redact.IsSecretName(option) && !strings.ContainsAny(option, "/ ") {
		label = option
	}
	if !redact.IsSecretName(label) {
		return "secret"
	}
	return strings.TrimLeft(label, "-")
}

// freeName returns a variable's name that no other credential has.
// Two servers may each have an API_KEY.
func (x *exporter) freeName(server, wanted string) string {
	clean := func(name string) string {
		name = strings.ToUpper(strings.Trim(notInVariable().ReplaceAllString(name, "_"), "_"))
		startsWithDigit := name != "" && name[0] <= '9'
		if name == "" || startsWithDigit {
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

// referenceTo returns what stands for a credential in the client's format.
func (x *exporter) referenceTo(server, name string) string {
	switch x.Client {
	case cline: // an import asks for it
		return secrets.Reference(name)
	case vsCode:
		input := vsCodeInput{Type: "promptString", ID: name, Description: name + " for " + server, Password: true}
		x.inputs = append(x.inputs, input)
		return draft.Input{ID: name}.Marker()
	}
	return envVariable(name)
}

// replacement returns the template that rewrites a match of envReference in this syntax.
func (s syntax) replacement() string {
	switch s {
	case noSyntax:
		return "<$1>"
	case shellSyntax, geminiSyntax:
		return "$${$1}"
	case openCodeSyntax:
		return "{env:$1}"
	}
	return "$0"
}

// translateVariables rewrites ${env:NAME} for the client.
func (x *exporter) translateVariables(server config.Server) config.Server {
	if x.Client == cline {
		return server
	}
	var texts []string
	translated := server.MapText(func(text string) string {
		texts = append(texts, text)
		return envReference().ReplaceAllString(text, x.variables.replacement())
	})
	if x.variables == noSyntax {
		x.reportUnfilled(server.Name, texts)
	} else if slices.ContainsFunc(texts, x.wouldMisread) {
		x.report(ruleExport, server.Name,
			"a value holds text that Cline passes on as it is, but "+x.Title+" takes for a variable",
			"check the values that hold a $ or braces")
	}
	return translated
}

// reportUnfilled names the variables of a server whose client has none. Those that stand for
// credentials have been reported already.
func (x *exporter) reportUnfilled(server string, texts []string) {
	unfilled := map[string]bool{}
	for _, text := range texts {
		for _, found := range envReference().FindAllStringSubmatch(text, -1) {
			if name := found[1]; !x.taken[name] {
				unfilled["<"+name+">"] = true
			}
		}
	}
	if len(unfilled) > 0 {
		list := strings.Join(slices.Sorted(maps.Keys(unfilled)), ", ")
		x.report(ruleExport, server, x.Title+" expands no variable there, so the export has "+list,
			"put the values in their place")
	}
}

// wouldMisread reports whether the client would expand a part of the text that Cline leaves as it is.
func (x *exporter) wouldMisread(text string) bool {
	references := x.variables.pattern("").FindAllString(text, -1)
	return slices.ContainsFunc(references, func(reference string) bool {
		return !strings.HasPrefix(reference, "${env:") && !strings.HasPrefix(reference, "${input:")
	})
}

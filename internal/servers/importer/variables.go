package importer

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/lazy"
	"clinectl/internal/servers/draft"
)

var (
	braced        = lazy.Pattern(`\$\{[^{}]+\}`)
	bracedOrBare  = lazy.Pattern(`\$\{[^{}]+\}|\$[A-Za-z_]\w*`)
	withPercent   = lazy.Pattern(`\$\{[^{}]+\}|\$[A-Za-z_]\w*|%[A-Za-z_]\w{2,}%`)
	openCodeForm  = lazy.Pattern(`\$?\{(?:env|file):[^{}]+\}`)
	anyForm       = lazy.Pattern(`\$\{\{[^{}]+\}\}|\$\{[^{}]+\}|\{env:[^{}]+\}`)
	envReference  = lazy.Pattern(`\$\{env:([^{}]+)\}`)
	shellVariable = lazy.Pattern(`^([A-Za-z_]\w*)(?::-(.*))?$`)
)

// pattern matches what the client takes for a variable. It is nil for a client that has none.
func (s syntax) pattern(goos string) *regexp.Regexp {
	switch {
	case s == noSyntax:
		return nil
	case s == anySyntax:
		return anyForm()
	case s == openCodeSyntax:
		return openCodeForm()
	case s == geminiSyntax && goos == "windows":
		return withPercent()
	case s == geminiSyntax:
		return bracedOrBare()
	}
	return braced()
}

func envVariable(name string) string { return "${env:" + name + "}" }

// translateVariables leaves only what Cline knows, which is ${env:NAME}, and the markers of inputs.
func (e *entry) translateVariables() {
	pattern := e.client.variables.pattern(e.env.OS)
	if pattern == nil {
		pattern = braced() // people mix formats, and ${workspaceFolder} is never meant as plain text
	}
	// MapText visits maps in no fixed order, and inputs and findings must have one.
	var references []string
	e.draft.Server.MapText(func(text string) string {
		references = append(references, pattern.FindAllString(text, -1)...)
		return text
	})
	slices.Sort(references)
	meanings := map[string]string{}
	for _, reference := range slices.Compact(references) {
		meanings[reference] = e.translateVariable(reference)
	}
	meaningOf := func(reference string) string { return meanings[reference] }
	e.draft.Server = e.draft.Server.MapText(func(text string) string {
		return pattern.ReplaceAllStringFunc(text, meaningOf)
	})
}

func (e *entry) translateVariable(reference string) string {
	body := bodyOf(reference)
	kind, argument, _ := strings.Cut(body, ":")
	// A name such as PLUGIN_ROOT is the entry's own variable if the entry sets it.
	meaning := config.ClientVariableOf(kind)
	if meaning != config.NoClientVariable && !e.setsVariable(kind, reference) {
		return e.clientVariable(reference, meaning)
	}
	switch kind {
	case "env":
		return envVariable(argument)
	case "secret": // clinectl's own
		return reference
	case "input":
		return e.draft.Need(e.input(argument))
	case "file":
		// The file is not read. Otherwise a project's settings could send any of the person's files
		// to a server.
		return e.draft.Need(draft.Input{
			ID:          filepath.Base(argument),
			Description: "the contents of " + argument,
			Secret:      true,
			Required:    true,
			Original:    reference,
		})
	}
	// A bundle or a plugin writes user_config.ID, and Continue secrets.ID or inputs.ID.
	group, id, _ := strings.Cut(body, ".")
	if id != "" && slices.Contains([]string{"user_config", "secrets", "inputs"}, group) {
		input := e.input(id)
		input.Secret = input.Secret || group == "secrets"
		return e.draft.Need(input)
	}
	return e.otherVariable(reference, body)
}

// bodyOf returns a reference without the marks around it.
func bodyOf(reference string) string {
	body := strings.TrimPrefix(strings.Trim(reference, "%"), "$")
	if strings.HasPrefix(body, "{{") {
		return strings.Trim(body, "{} ")
	}
	if strings.HasPrefix(body, "{") {
		return body[1 : len(body)-1]
	}
	return body
}

// setsVariable reports whether the entry's env gives the variable a value that does not use the reference.
func (e *entry) setsVariable(name, reference string) bool {
	value, isSet := e.draft.Server.Env[name]
	return isSet && !strings.Contains(value, reference)
}

// clientVariable returns what the other client would fill in, or an input if only the person knows.
func (e *entry) clientVariable(reference string, meaning config.ClientVariable) string {
	ask := func(id, description string) string {
		return e.draft.Need(draft.Input{ID: id, Description: description, Required: true, Original: reference})
	}
	var value string
	switch meaning {
	case config.HomeFolder:
		return e.env.Home()
	case config.PathSeparator:
		return string(filepath.Separator)
	case config.PluginDataFolder:
		return ask("plugin-data", "a folder in which the plugin may keep its files")
	case config.PluginFolder:
		folder, isKnown := e.pluginFolder()
		if !isKnown {
			return ask("plugin-root", "the folder in which the plugin is installed")
		}
		value = folder
	case config.ProjectName:
		root, _ := e.workspace()
		value = filepath.Base(root)
	default:
		value, _ = e.workspace()
	}
	shown, _, hasDefault := strings.Cut(reference, ":-")
	if hasDefault {
		shown += "}"
	}
	e.report(ruleChanged, e.value, fmt.Sprintf("Cline has no %s, so it becomes %s", shown, value), "")
	return value
}

func (e *entry) otherVariable(reference, body string) string {
	parts := shellVariable().FindStringSubmatch(body)
	switch {
	case e.client.variables == noSyntax:
		return reference
	case e.client.variables == editorSyntax && parts == nil:
		return e.draft.Need(draft.Input{
			ID:          body,
			Description: "a variable that only " + e.client.Title + " knows",
			Required:    true,
			Original:    reference,
		})
	case e.client.variables == editorSyntax || parts == nil:
		return reference
	case strings.Contains(body, ":-"):
		return e.variableWithDefault(parts[1], parts[2])
	}
	name := parts[1]
	// Bridges such as mcp-remote expand ${X} in their arguments themselves, from the entry's env.
	if e.setsVariable(name, reference) {
		return reference
	}
	// Gemini leaves an unset $name as it is. In lower case it is more likely part of a password.
	isBare := reference == "$"+name
	hasLowerCase := name != strings.ToUpper(name)
	if isBare && hasLowerCase && e.env.Get(name) == "" {
		return reference
	}
	return envVariable(name)
}

func (e *entry) variableWithDefault(name, fallback string) string {
	const cause = "Cline's variables have no default"
	if e.env.Get(name) != "" {
		message := fmt.Sprintf("%s, so %s loses its default", cause, name)
		e.report(ruleChanged, e.value, message, "keep "+name+" set where Cline starts")
		return envVariable(name)
	}
	message := fmt.Sprintf("%s, and %s is not set, so its default is written in its place", cause, name)
	e.report(ruleChanged, e.value, message, e.setHint(""))
	return fallback
}

// readCodexVariables reads the fields in which Codex names variables.
func (e *entry) readCodexVariables() {
	server := &e.draft.Server
	if server.Type == config.Stdio {
		for _, variable := range config.Items(e.take("env_vars")) {
			name := variable.Str
			if variable.IsObject() {
				name = field(variable, "name").Str
			}
			if _, isSet := server.Env[name]; !isSet && name != "" {
				server.Env = put(server.Env, name, envVariable(name))
			}
		}
		return
	}
	for header, name := range e.takeMap("env_http_headers") {
		server.Headers = put(server.Headers, header, envVariable(name))
	}
	if name := e.take("bearer_token_env_var"); name.Type == gjson.String {
		server.Headers = put(server.Headers, "Authorization", "Bearer "+envVariable(name.Str))
	}
	if token := e.take("bearer_token", "authorization_token"); token.Type == gjson.String {
		server.Headers = put(server.Headers, "Authorization", "Bearer "+token.Str)
	}
}

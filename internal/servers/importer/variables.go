package importer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/lazy"
	"clinectl/internal/redact"
	"clinectl/internal/servers/draft"
)

var (
	braced        = lazy.Pattern(`\$\{[^{}]+\}`)
	bracedOrBare  = lazy.Pattern(`\$\{[^{}]+\}|\$[A-Za-z_]\w*`)
	withPercent   = lazy.Pattern(`\$\{[^{}]+\}|\$[A-Za-z_]\w*|%[A-Za-z_]\w{2,}%`)
	openCodeForm  = lazy.Pattern(`\$?\{(?:env|file):[^{}]+\}`)
	anyForm       = lazy.Pattern(`\$\{[^{}]+\}|\{env:[^{}]+\}`)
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

// translateVariables leaves only what Cline knows, ${env:NAME}, and the markers of inputs.
func (e *entry) translateVariables() {
	if pattern := e.client.variables.pattern(e.env.OS); pattern != nil {
		// MapText visits maps in no fixed order, and inputs and findings must have one.
		var references []string
		e.draft.Server.MapText(func(text string) string {
			references = append(references, pattern.FindAllString(text, -1)...)
			return text
		})
		slices.Sort(references)
		meaning := map[string]string{}
		for _, reference := range slices.Compact(references) {
			meaning[reference] = e.variable(reference)
		}
		e.draft.Server = e.draft.Server.MapText(func(text string) string {
			return pattern.ReplaceAllStringFunc(text, func(reference string) string { return meaning[reference] })
		})
	}
}

func (e *entry) variable(reference string) string {
	body := strings.Trim(reference, "%")
	if body = strings.TrimPrefix(body, "$"); strings.HasPrefix(body, "{") {
		body = body[1 : len(body)-1]
	}
	kind, argument, _ := strings.Cut(body, ":")
	switch kind {
	case "env":
		return envVariable(argument)
	case "secret": // clinectl's own
		return reference
	case "input":
		return e.draft.Need(e.input(argument))
	case "file":
		// It is not read: a project's file could name any file of the person's, and send it to a server.
		return e.draft.Need(draft.Input{ID: filepath.Base(argument), Description: "the contents of " + argument, Secret: true,
			Required: true, Original: reference})
	case "userHome":
		return e.env.Home()
	case "pathSeparator", "/":
		return string(filepath.Separator)
	case "workspaceFolder", "workspaceRoot", "workspaceFolderBasename", "CLAUDE_PROJECT_DIR":
		root, _ := e.workspace()
		if kind == "workspaceFolderBasename" {
			root = filepath.Base(root)
		}
		e.report(ruleChanged, e.value, fmt.Sprintf("Cline has no %s, so it becomes %s", reference, root), e.setHint(""))
		return root
	}
	if parts := shellVariable().FindStringSubmatch(body); parts != nil {
		return e.shellVariable(reference, parts[1], parts[2], strings.Contains(body, ":-"))
	}
	if e.client.variables != editorSyntax {
		return reference
	}
	return e.draft.Need(draft.Input{ID: body, Description: "a variable that only " + e.client.Title + " knows",
		Required: true, Original: reference})
}

func (e *entry) shellVariable(reference, name, fallback string, hasFallback bool) string {
	if e.client.variables == editorSyntax {
		return reference
	}
	// Bridges such as mcp-remote expand ${X} in their arguments themselves, from the entry's env.
	if own, ok := e.draft.Server.Env[name]; ok && !strings.Contains(own, reference) && !hasFallback {
		return reference
	}
	// Gemini leaves an unset $name as it is. In small letters it is more likely part of a password than a variable.
	if reference == "$"+name && name != strings.ToUpper(name) && e.env.Get(name) == "" {
		return reference
	}
	if !hasFallback {
		return envVariable(name)
	}
	if e.env.Get(name) != "" {
		e.report(ruleChanged, e.value, fmt.Sprintf("Cline's variables have no default, so %s loses its default", name),
			"keep "+name+" set where Cline starts")
		return envVariable(name)
	}
	e.report(ruleChanged, e.value,
		fmt.Sprintf("Cline's variables have no default, and %s is not set, so its default is written in its place", name), e.setHint(""))
	return fallback
}

// input describes one of VS Code's inputs, whose values are not in the file.
func (e *entry) input(id string) draft.Input {
	in := draft.Input{ID: id, Required: true, Secret: redact.IsSecretName(id)}
	for _, declared := range e.inputs {
		if field(declared, "id").Str != id {
			continue
		}
		in.Description, in.Default = field(declared, "description").Str, field(declared, "default").String()
		in.Secret = in.Secret || field(declared, "password").Bool()
		for _, option := range config.Items(field(declared, "options")) {
			in.Choices = append(in.Choices, cmp.Or(option.Str, field(option, "value").Str))
		}
	}
	return in
}

// readCodexVariables reads the fields in which Codex names variables.
func (e *entry) readCodexVariables() {
	server := &e.draft.Server
	if server.Type == config.Stdio {
		for _, variable := range config.Items(e.take("env_vars")) {
			name := cmp.Or(variable.Str, field(variable, "name").Str)
			if _, set := server.Env[name]; !set && name != "" {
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
	if token := e.take("bearer_token"); token.Type == gjson.String {
		server.Headers = put(server.Headers, "Authorization", "Bearer "+token.Str)
	}
}

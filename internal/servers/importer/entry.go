package importer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/servers/draft"
	"clinectl/platform"
)

// urlKeys are in the order of precedence.
var urlKeys = []string{"httpUrl", "serverUrl", "url", "baseUrl"}

// entry translates one server. It takes each field that it understands out of fields, and reports the rest.
type entry struct {
	*reader
	rawEntry
	doc    document
	client Client
	inputs []gjson.Result

	fields []config.Member
	draft  draft.Draft
}

func (e *entry) translate() (draft.Draft, bool) {
	if !e.value.IsObject() {
		return e.skip("it is not an object", `write it as {"command": "…"} or {"url": "…"}`)
	}
	if wrap.IsStandIn(config.Entry{Member: config.Member{Value: e.value}}) {
		return e.skip("it only leads to a project's server on the machine that wrote it", "in that project, run: clinectl mcp sync")
	}
	e.fields = config.Members(e.value)
	e.flatten("transport") // as Cline's CLI writes it
	e.flatten("command")   // as Zed used to
	if problem := e.readLaunch(); problem != "" {
		return e.skip(problem, "add it by hand with: clinectl mcp add")
	}
	server := &e.draft.Server
	e.name = cmp.Or(e.name, draft.NameFor(*server))
	server.Name = e.name
	e.translateVariables()
	e.readCodexVariables()
	e.keepRelativePaths()
	e.draft.FindPlaceholders()
	e.readTimeout()
	e.readApproval()
	e.readLoginClient()
	server.Disabled = e.take("disabled").Bool()
	if enabled := e.take("enabled"); enabled.Exists() && !enabled.Bool() {
		server.Disabled = true
	}
	e.reportRest()
	// With a blank still open, only the filled server can be judged.
	if err := server.Validate(); err != nil && len(e.draft.Inputs) == 0 {
		return e.skip(err.Error(), "correct it, and import again")
	}
	return e.draft, true
}

// take removes a field and returns its value. Null counts as absent.
func (e *entry) take(keys ...string) gjson.Result {
	for _, key := range keys {
		var value gjson.Result
		e.fields = slices.DeleteFunc(e.fields, func(member config.Member) bool {
			matches := fold(member.Key.Str) == fold(key)
			if matches {
				value = member.Value
			}
			return matches
		})
		if value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

func (e *entry) flatten(key string) {
	if field(e.value, key).IsObject() {
		e.fields = slices.Concat(config.Members(e.take(key)), e.fields)
	}
}

// readLaunch reads what is started or dialled, or says why Cline cannot.
func (e *entry) readLaunch() (problem string) {
	server := &e.draft.Server
	kind := e.take("type", "transportType", "transport").String()
	transport, known := config.ParseTransport(kind)
	if !known && kind != "" && fold(kind) != "remote" {
		return fmt.Sprintf("Cline has no %q transport", kind)
	}
	if transport == config.Stdio || kind == "" {
		if command := e.take("command", "path"); command.Exists() {
			return e.readCommand(command)
		}
	}
	if transport == config.Stdio {
		return "it has no command"
	}
	if address := e.take("httpUrl"); address.Exists() {
		server.URL, transport = address.String(), config.StreamableHTTP
	} else {
		server.URL = e.take(urlKeys...).String()
	}
	if server.URL = strings.TrimSpace(server.URL); server.URL == "" {
		if e.client == zed {
			return "it belongs to a Zed extension, which alone knows its command"
		}
		return "it has neither a command nor a URL"
	}
	server.Type = cmp.Or(transport, e.client.bareURL, config.GuessTransport(server.URL))
	server.Headers = e.takeMap("headers", "http_headers")
	return ""
}

func (e *entry) readCommand(command gjson.Result) (problem string) {
	server := &e.draft.Server
	args := e.take("args")
	words := slices.Concat(command.Array(), args.Array())
	if len(command.Array()) == 0 || words[0].Type != gjson.String {
		return "its command is not a string"
	}
	if slices.ContainsFunc(words, func(word gjson.Result) bool { return word.Type == gjson.JSON }) {
		return "an argument is not a string"
	}
	if args.Type == gjson.String && strings.Contains(args.Str, " ") {
		return "its args are one string, not a list"
	}
	server.Type, server.Command = config.Stdio, strings.TrimSpace(words[0].Str)
	for _, word := range words[1:] {
		if word.Type != gjson.Null {
			server.Args = append(server.Args, scalar(word))
		}
	}
	server.Env, server.Cwd = e.takeMap("env", "environment"), e.take("cwd").String()
	e.splitCommandLine(command)
	return ""
}

// splitCommandLine parts a program from the arguments that follow it in one string, which Cline does not.
// A first word with a slash may be the start of a path with spaces, and shell syntax has no certain meaning.
func (e *entry) splitCommandLine(at gjson.Result) {
	server := &e.draft.Server
	words, err := shellquote.Split(server.Command)
	if err != nil || len(words) < 2 || strings.ContainsAny(words[0], "/$= ") || strings.ContainsAny(server.Command, "\\|&;`") {
		return
	}
	server.Command, server.Args = words[0], slices.Concat(words[1:], server.Args)
	e.report(ruleChanged, at, "its command holds arguments, which move to args: Cline would look for a program of that whole name", "")
}

// scalar keeps a number as it is written: 1.10 is a version.
func scalar(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}

func (e *entry) takeMap(keys ...string) map[string]string {
	object := e.take(keys...)
	if !object.IsObject() && !isEmpty(object) {
		e.report(ruleDropped, object, fmt.Sprintf("%s is left out: it is not an object of names and values", keys[0]),
			"correct it, and import again with --force")
	}
	var values map[string]string
	for _, member := range config.Members(object) {
		if member.Value.Type == gjson.Null || member.Value.Type == gjson.JSON {
			e.report(ruleDropped, member.Key, fmt.Sprintf("%s in %s is left out: its value is not a string", member.Key.Str, keys[0]),
				e.setHint(""))
			continue
		}
		values = put(values, member.Key.Str, scalar(member.Value))
	}
	return values
}

func put(values map[string]string, name, value string) map[string]string {
	if values == nil {
		values = map[string]string{}
	}
	values[name] = value
	return values
}

// keepRelativePaths keeps a project's relative paths working: the other client starts a server in the project, and Cline does not.
func (e *entry) keepRelativePaths() {
	server := &e.draft.Server
	root, inProject := e.workspace()
	inRoot := func(word string) bool {
		return !filepath.IsAbs(word) && strings.ContainsAny(word, `./\`) && platform.Exists(filepath.Join(root, word))
	}
	switch {
	case !inProject || server.Type != config.Stdio || filepath.IsAbs(server.Cwd) || strings.IndexAny(server.Cwd, "$~") == 0:
	case server.Cwd != "" || inRoot(server.Command) || slices.ContainsFunc(server.Args, inRoot):
		server.Cwd = filepath.Join(root, server.Cwd)
		e.report(ruleChanged, e.value, "it uses a path within its project, so it will start in "+server.Cwd, e.setHint("--cwd DIR"))
	}
}

// workspace returns the project that the entry belongs to, or else the current one and false.
func (e *entry) workspace() (root string, own bool) {
	if e.folder != "" {
		return e.folder, true
	}
	if root, own = e.project(); own {
		return root, true
	}
	root, _ = e.env.ProjectRoot()
	return cmp.Or(root, e.env.Dir), false
}

func (e *entry) finding(rule diag.Rule, offset int, message, hint string) diag.Finding {
	finding := rule.Finding(nil, redact.Text(message), hint)
	finding.Server, finding.Path = e.name, e.path
	if e.doc.isTOML { // the TOML library gives no positions of values
		return finding
	}
	return e.locate(finding, e.doc.offset+offset)
}

func (e *entry) report(rule diag.Rule, at gjson.Result, message, hint string) {
	e.draft.Findings = append(e.draft.Findings, e.finding(rule, at.Index, cmp.Or(e.name, "the server")+": "+message, hint))
}

func (e *entry) skip(why, hint string) (draft.Draft, bool) {
	e.result.Findings = append(e.result.Findings, e.finding(ruleSkipped, e.at, fmt.Sprintf("%q is not imported: %s", e.name, why), hint))
	return draft.Draft{}, false
}

func (e *entry) setHint(flags string) string {
	return strings.TrimSpace("change it with: " + diag.Shell("clinectl", "mcp", "set", e.name) + " " + flags)
}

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
	"clinectl/platform"
)

// The names that clients give the two fields, in the order of precedence.
var (
	urlKeys     = []string{"httpUrl", "serverUrl", "url", "baseUrl", "uri", "endpoint"}
	commandKeys = []string{"command", "cmd", "path"}
)

// readLaunch reads what is started or dialled, or says why Cline cannot.
func (e *entry) readLaunch() (problem string) {
	kind := e.take("type", "transportType", "transport").String()
	transport, known := config.ParseTransport(kind)
	meansAnyRemote := slices.Contains([]string{"remote", "url"}, normalizeName(kind))
	if kind != "" && !known && !meansAnyRemote {
		return fmt.Sprintf("Cline has no %q transport", kind)
	}
	if transport == config.Stdio || kind == "" {
		if command := e.take(commandKeys...); command.Exists() {
			return e.readCommand(command)
		}
	}
	if transport == config.Stdio {
		return "it has no command"
	}
	return e.readURL(transport)
}

// readURL reads a remote server. The transport is empty if the entry names none.
func (e *entry) readURL(transport config.Transport) (problem string) {
	address := e.take("httpUrl")
	if address.Exists() {
		transport = config.StreamableHTTP
	} else {
		address = e.take(urlKeys...)
	}
	server := &e.draft.Server
	server.URL = strings.TrimSpace(address.String())
	if server.URL == "" && e.client == zed {
		return "it belongs to a Zed extension, which alone knows its command"
	}
	if server.URL == "" {
		return "it has neither a command nor a URL"
	}
	server.Type = cmp.Or(transport, e.client.bareURL, config.GuessTransport(server.URL))
	e.flatten("requestOptions") // Continue keeps the headers there
	server.Headers = e.takeMap("headers", "http_headers")
	return ""
}

func (e *entry) readCommand(command gjson.Result) (problem string) {
	words := command.Array() // OpenCode lists the program with its arguments
	if len(words) == 0 || words[0].Type != gjson.String {
		return "its command is not a string"
	}
	args := e.take("args", "arguments")
	server := &e.draft.Server
	server.Type = config.Stdio
	server.Command = strings.TrimSpace(words[0].Str)
	for _, word := range slices.Concat(words[1:], args.Array()) {
		switch {
		case word.Type == gjson.JSON:
			return "an argument is not a string"
		case word.Type != gjson.Null:
			server.Args = append(server.Args, scalar(word))
		}
	}
	if strings.Contains(args.Str, " ") {
		if problem := e.splitArguments(args); problem != "" {
			return problem
		}
	}
	server.Env = e.takeMap("env", "environment", "envs")
	server.Cwd = e.take("cwd", "workingDirectory", "workingDir").String()
	e.splitCommandLine(command)
	return ""
}

// splitArguments replaces the last argument, which holds all of args, by its words.
func (e *entry) splitArguments(args gjson.Result) (problem string) {
	words, isCertain := plainWords(args.Str)
	// A text that starts with no option may as well be one path with a space in it.
	if !isCertain || !strings.HasPrefix(args.Str, "-") {
		return "its args are one string, not a list"
	}
	server := &e.draft.Server
	server.Args = slices.Concat(server.Args[:len(server.Args)-1], words)
	e.report(ruleChanged, args, "its args are one string, which is split at its spaces", "")
	return ""
}

// splitCommandLine separates a program from the arguments that follow it in one string, which Cline
// does not do.
func (e *entry) splitCommandLine(at gjson.Result) {
	server := &e.draft.Server
	words, isCertain := plainWords(server.Command)
	// A first word with a slash may be the start of a path with spaces.
	if !isCertain || len(words) < 2 || strings.ContainsAny(words[0], "/$= ") {
		return
	}
	server.Command = words[0]
	server.Args = slices.Concat(words[1:], server.Args)
	e.report(ruleChanged, at, "its command holds arguments, which move to args: "+
		"Cline would look for a program of that whole name", "")
}

// plainWords splits text at its spaces and quotes. Other shell syntax has no certain meaning.
func plainWords(text string) (words []string, isCertain bool) {
	words, err := shellquote.Split(text)
	return words, err == nil && !strings.ContainsAny(text, "\\|&;`")
}

// keepRelativePaths keeps a project's relative paths working. The other client starts a server in
// the project, and Cline does not.
func (e *entry) keepRelativePaths() {
	server := &e.draft.Server
	root := e.draft.Project
	hasOwnFolder := filepath.IsAbs(server.Cwd) || strings.IndexAny(server.Cwd, "$~") == 0
	if root == "" || server.Type != config.Stdio || hasOwnFolder {
		return
	}
	isPathInProject := func(word string) bool {
		looksRelative := !filepath.IsAbs(word) && strings.ContainsAny(word, `./\`)
		return looksRelative && platform.Exists(filepath.Join(root, word))
	}
	usesRelativePath := server.Cwd != "" ||
		isPathInProject(server.Command) ||
		slices.ContainsFunc(server.Args, isPathInProject)
	if usesRelativePath {
		server.Cwd = filepath.Join(root, server.Cwd)
		message := "it uses a path within its project, so it will start in " + server.Cwd
		e.report(ruleChanged, e.value, message, e.setHint("--cwd DIR"))
	}
}

// workspace returns the project that the entry belongs to, or else the current one and false.
func (e *entry) workspace() (root string, isOwn bool) {
	if e.folder != "" {
		return e.folder, true
	}
	if root, isOwn := e.project(); isOwn {
		return root, true
	}
	root, _ = e.env.ProjectRoot()
	return cmp.Or(root, e.env.Dir), false
}

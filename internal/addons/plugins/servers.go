package plugins

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/nlnwa/whatwg-url/url"
	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"clinectl/config"
	"clinectl/internal/addons"
	"clinectl/platform"
)

const (
	rootVariable = "PLUGIN_ROOT"
	dataVariable = "PLUGIN_DATA"
)

// identity is what the CLI fills into a plugin's servers.
type identity struct{ name, root, data string }

func (p Plugin) identity(env platform.Env) identity {
	sum := sha256.Sum256([]byte(p.Path))
	data := filepath.Join(env.ClineDataDir(), "agent-plugins", fmt.Sprintf("%s-%x", p.Name, sum[:6]))
	return identity{name: p.Name, root: p.Path, data: data}
}

func (id identity) expand(text string) string {
	return strings.NewReplacer("${"+rootVariable+"}", id.root, "${"+dataVariable+"}", id.data).Replace(text)
}

// refusal says why the CLI drops a server.
type refusal struct {
	at          gjson.Result
	cause, hint string
}

// readServers returns the servers that the CLI accepts.
func readServers(file *addons.File, id identity) []config.Server {
	const dropped = "every server of the plugin"
	members, ok := readObject(file, serversSchema, dropped)
	if !ok {
		return nil
	}
	if key, found := members.unknownKey("$schema", "mcpServers"); found {
		report(file, members[key].Index, fmt.Sprintf("the field %q is unknown", key), dropped, "delete it")
		return nil
	}
	if !members["mcpServers"].IsObject() {
		report(file, 0, `"mcpServers" is missing or not an object`, dropped, `put the servers in "mcpServers": {…}`)
		return nil
	}
	var servers []config.Server
	entries := objectOf(members["mcpServers"])
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		server, refused := readServer(entries[name], id)
		if refused != nil {
			offset := max(refused.at.Index, entries[name].Index)
			report(file, offset, refused.cause, fmt.Sprintf("the server %q", name), refused.hint)
			continue
		}
		server.Name = id.name + "." + name
		servers = append(servers, server)
	}
	return servers
}

func readServer(entry gjson.Result, id identity) (config.Server, *refusal) {
	fields := objectOf(entry)
	known := []string{"type", "url", "headers"}
	kind := fields["type"].Str
	switch kind {
	case "stdio":
		known = []string{"type", "command", "args", "env", "cwd"}
	case "streamable-http", "sse":
	default:
		hint := `write "type": "stdio", "streamable-http" or "sse"`
		return config.Server{}, &refusal{fields["type"], `"type" is missing or unknown`, hint}
	}
	if key, found := fields.unknownKey(known...); found {
		hint := "delete it; this kind of server has only " + strings.Join(known, ", ")
		return config.Server{}, &refusal{fields[key], fmt.Sprintf("the field %q is unknown", key), hint}
	}
	if kind == "stdio" {
		return readLocalServer(fields, id)
	}
	return readRemoteServer(fields)
}

func readLocalServer(fields object, id identity) (config.Server, *refusal) {
	server := config.Server{Type: config.Stdio, Env: map[string]string{}}
	var ok bool
	server.Command, ok = id.command(fields["command"].Str)
	if !ok {
		return server, &refusal{fields["command"], `"command" is not a program's name or a file of the plugin`,
			`write one word, or a path that starts with "./", and put the arguments in "args"`}
	}
	server.Cwd, ok = id.workingFolder(fields["cwd"])
	if !ok {
		return server, &refusal{fields["cwd"], `"cwd" is not a folder of the plugin`,
			`start it with "./", "${PLUGIN_ROOT}" or "${PLUGIN_DATA}"`}
	}
	args := fields["args"]
	if args.Exists() && !isTextList(args) {
		return server, &refusal{args, `"args" is not a list of texts`, "put each argument in quotes"}
	}
	for _, arg := range args.Array() {
		server.Args = append(server.Args, id.expand(arg.Str))
	}
	env := fields["env"]
	if env.Exists() && !isTextObject(env) {
		return server, &refusal{env, `"env" is not an object of texts`, "put each value in quotes"}
	}
	for name, value := range env.Map() {
		if name == rootVariable || name == dataVariable {
			return server, &refusal{env, `"env" sets ` + name, "delete it, since Cline sets it"}
		}
		server.Env[name] = id.expand(value.Str)
	}
	server.Env[rootVariable] = id.root
	server.Env[dataVariable] = id.data
	return server, nil
}

func (id identity) command(written string) (string, bool) {
	if !strings.HasPrefix(written, "./") {
		isPath := strings.ContainsAny(written, "/\\\x00")
		return written, written != "" && !isPath && !strings.ContainsFunc(written, unicode.IsSpace)
	}
	path := filepath.Join(id.root, written)
	info, err := os.Stat(path)
	return path, isInside(id.root, path) && (err != nil || info.Mode().IsRegular())
}

func (id identity) workingFolder(cwd gjson.Result) (string, bool) {
	if !cwd.Exists() {
		return id.root, true
	}
	start, rest, hasSlash := strings.Cut(cwd.Str, "/")
	base := id.root
	switch {
	case start == "${"+dataVariable+"}":
		base = id.data
	case start == "${"+rootVariable+"}" || start == "." && hasSlash:
	default:
		return "", false
	}
	path := filepath.Join(base, id.expand(rest))
	info, err := os.Stat(path)
	return path, isInside(base, path) && (err != nil || info.IsDir())
}

func isInside(root, path string) bool {
	relative, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(relative) && !platform.LeadsOutside(root, path)
}

func readRemoteServer(fields object) (config.Server, *refusal) {
	server := config.Server{Type: config.StreamableHTTP, URL: fields["url"].Str}
	if fields["type"].Str == "sse" {
		server.Type = config.SSE
	}
	if !isAllowedURL(server.URL) {
		return server, &refusal{fields["url"], `"url" is missing or not allowed`,
			"write an https address, or an http one on this machine, without a user name or a # part"}
	}
	headers := fields["headers"]
	refused := &refusal{headers, `"headers" is not an object of valid headers`, "give each header once, as text"}
	if headers.Exists() && !isTextObject(headers) {
		return server, refused
	}
	server.Headers = map[string]string{}
	seen := map[string]bool{}
	for name, value := range headers.Map() {
		isValid := httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value.Str)
		isLatin := !strings.ContainsFunc(value.Str, func(r rune) bool { return r > unicode.MaxLatin1 })
		if !isValid || !isLatin || seen[strings.ToLower(name)] {
			return server, refused
		}
		seen[strings.ToLower(name)] = true
		server.Headers[name] = value.Str
	}
	return server, nil
}

func isAllowedURL(written string) bool {
	parsed, err := url.Parse(written)
	if err != nil || parsed.Username() != "" || parsed.Password() != "" || parsed.Hash() != "" {
		return false
	}
	address, _ := netip.ParseAddr(strings.Trim(parsed.Hostname(), "[]")) // a name is no loopback address
	isLocal := parsed.Hostname() == "localhost" || address.IsLoopback() && !address.Is4In6()
	return parsed.Scheme() == "https" || parsed.Scheme() == "http" && isLocal
}

package importer

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// Load reads the files in which the client keeps servers for this person and this project.
// Finding none is an error.
func Load(env platform.Env, client Client) (Import, error) {
	result, err := load(env, client)
	if err != nil {
		return Import{}, err
	}
	const hint = "if they are elsewhere, name the file: clinectl mcp import FILE --client %s"
	if len(result.Files) == 0 {
		tried := shortPaths(env, client.files(env))
		return Import{}, diag.Refuse("%s has no settings here: looked for %s", client.Title, tried).
			WithHint(hint, client.Name)
	}
	if result.isEmpty() {
		read := shortPaths(env, result.Files)
		return Import{}, diag.Refuse("%s has no MCP server in %s", client.Title, read).
			WithHint(hint, client.Name)
	}
	return result, nil
}

// Discover returns the clients on this machine that have servers. It leaves out one whose files
// cannot be read; Load says why.
func Discover(env platform.Env) []Import {
	var found []Import
	for _, client := range otherClients {
		if result, err := load(env, client); err == nil && len(result.Servers) > 0 {
			found = append(found, result)
		}
	}
	return found
}

func load(env platform.Env, client Client) (Import, error) {
	result := Import{Client: client}
	for _, path := range client.files(env) {
		data, err := platform.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return Import{}, diag.Fail("cannot read %s: %w", path, platform.Cause(err)).
				WithHint("copy the servers into another file, and import that")
		}
		r := reader{env: env, path: path, client: client, result: &result, thisProjectOnly: true}
		if err := r.read(data); err != nil {
			return Import{}, err
		}
	}
	off := client.switchedOff(env)
	result.switches = append(result.switches, func(name string) bool {
		return slices.ContainsFunc(off, func(listed string) bool { return strings.EqualFold(listed, name) })
	})
	result.applySwitches()
	return result, nil
}

// switchedOff returns the servers that the client has turned off in files that hold no servers.
func (c Client) switchedOff(env platform.Env) []string {
	read := func(elements ...string) gjson.Result {
		data, _ := platform.ReadFile(env.Join(elements...)) // without the file, nothing is turned off
		return gjson.ParseBytes(data)
	}
	var off []string
	if c == geminiCLI {
		for _, member := range config.Members(read(geminiFolder(env), "mcp-server-enablement.json")) {
			if field(member.Value, "enabled").Type == gjson.False {
				off = append(off, member.Key.Str)
			}
		}
	}
	root, inProject := env.ProjectRoot()
	if c == claudeCode && inProject {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			settings := read(root, ".claude", name)
			off = append(off, texts(field(settings, "disabledMcpjsonServers"))...)
		}
	}
	return off
}

func shortPaths(env platform.Env, paths []string) string {
	short := make([]string, len(paths))
	for i, path := range paths {
		short[i] = env.Short(path)
	}
	return strings.Join(short, ", ")
}

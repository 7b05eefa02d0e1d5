package wizard

import (
	"net"
	"net/url"
	"path"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/draft"
)

// suggestName names a server after its site, package, image or script.
func suggestName(server config.Server) string {
	address := server.URL
	if i := slices.IndexFunc(server.Args, config.IsHTTP); i > 0 && strings.HasPrefix(server.Args[i-1], "mcp-remote") {
		address = server.Args[i]
	}
	if address == "" {
		return draft.PlainName(subject(server.Masked()))
	}
	parsed, err := url.Parse(address)
	if err != nil || net.ParseIP(parsed.Hostname()) != nil {
		return "local"
	}
	labels := strings.Split(parsed.Hostname(), ".")
	i := slices.IndexFunc(labels, func(label string) bool {
		return !slices.Contains([]string{"mcp", "api", "www", "server", "app"}, label)
	})
	return draft.PlainName(labels[max(i, 0)])
}

// subject returns what a command runs: for a launcher such as npx or docker, the first word that is not the launcher's own.
func subject(server config.Server) string {
	program := strings.TrimSuffix(strings.TrimSuffix(path.Base(strings.ReplaceAll(server.Command, `\`, "/")), ".exe"), ".cmd")
	launchers := strings.Fields("npx bunx pnpm yarn npm node bun deno tsx uv uvx pipx python python3 docker podman go java dnx cmd /c run exec dlx tool start")
	takesValue := strings.Fields("-e --env -v --volume --mount --name --network -p --env-file --directory --with --python --from --package --registry")
	if !slices.Contains(launchers, program) {
		return program
	}
	for i, arg := range server.Args {
		if strings.HasPrefix(arg, "-") || slices.Contains(launchers, arg) || i > 0 && slices.Contains(takesValue, server.Args[i-1]) {
			continue
		}
		// A script's own name often says less than its folder's.
		parts := strings.Split(strings.ReplaceAll(arg, `\`, "/"), "/")
		if last := parts[len(parts)-1]; strings.ContainsAny(last, ".:=") { // an extension, a tag or a version
			parts[len(parts)-1] = last[:strings.IndexAny(last, ".:=")]
		}
		generic := strings.Fields("index main app cli src dist build bin")
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return slices.Contains(generic, part) }), "/")
	}
	return ""
}

package draft

import (
	"net"
	"net/url"
	"path"
	"slices"
	"strings"

	"clinectl/config"
)

// PlainName makes a short server name of a package's or a listing's: "@acme/weather-mcp@2" gives "weather".
// Cline hashes the tool names of a server whose name is long or has other characters.
func PlainName(name string) string {
	const maxLength = 24
	segments := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '/' || r == '\\' })
	for i, segment := range slices.Backward(segments) {
		segment, _, _ = strings.Cut(strings.TrimPrefix(segment, "@"), "@")
		if i < len(segments)-1 {
			segment = segment[strings.LastIndex(segment, ".")+1:] // a namespace: io.github.acme
		}
		words := strings.Fields(notInName().ReplaceAllString(strings.ReplaceAll(segment, "_", " "), " "))
		words = slices.DeleteFunc(words, func(word string) bool { return word == "mcp" || word == "server" })
		for len(words) > 1 && len(strings.Join(words, "-")) > maxLength {
			words = words[:len(words)-1]
		}
		if plain := strings.Join(words, "-"); plain != "" {
			return plain[:min(len(plain), maxLength)]
		}
	}
	return "server"
}

// NameFor names a server after its site, package, image or script.
func NameFor(server config.Server) string {
	address := server.URL
	if i := slices.IndexFunc(server.Args, config.IsHTTP); i > 0 && strings.HasPrefix(server.Args[i-1], "mcp-remote") {
		address = server.Args[i]
	}
	if address == "" {
		return PlainName(subject(server.Masked()))
	}
	parsed, err := url.Parse(address)
	if err != nil || net.ParseIP(parsed.Hostname()) != nil {
		return "local"
	}
	labels := strings.Split(parsed.Hostname(), ".")
	i := slices.IndexFunc(labels, func(label string) bool {
		return !slices.Contains([]string{"mcp", "api", "www", "server", "app"}, label)
	})
	return PlainName(labels[max(i, 0)])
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

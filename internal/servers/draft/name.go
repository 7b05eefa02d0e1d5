package draft

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/launcher"
)

// PlainName makes a short server name of a package's or a listing's: "@acme/weather-mcp@2" gives
// "weather". Cline hashes the tool names of a server whose name is long or has other characters.
func PlainName(name string) string {
	isSeparator := func(r rune) bool { return r == '/' || r == '\\' }
	segments := strings.FieldsFunc(strings.ToLower(name), isSeparator)
	for i, segment := range slices.Backward(segments) {
		segment, _, _ = strings.Cut(strings.TrimPrefix(segment, "@"), "@")
		if i < len(segments)-1 {
			segment = segment[strings.LastIndex(segment, ".")+1:] // a namespace: io.github.acme
		}
		if plain := tellingWords(segment); plain != "" {
			return plain
		}
	}
	return "server"
}

// tellingWords joins the first words of a text, without those that every server's name has.
func tellingWords(text string) string {
	const maxLength = 24
	spaced := notInName().ReplaceAllString(strings.ReplaceAll(text, "_", " "), " ")
	words := slices.DeleteFunc(strings.Fields(spaced), func(word string) bool {
		return word == "mcp" || word == "server"
	})
	for len(words) > 1 && len(strings.Join(words, "-")) > maxLength {
		words = words[:len(words)-1]
	}
	joined := strings.Join(words, "-")
	return joined[:min(len(joined), maxLength)]
}

// NameFor names a server after its site, package, image or script.
func NameFor(server config.Server) string {
	address := server.URL
	if bridge, bridged := server.Launch().Bridge(); bridged {
		address = bridge.URL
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

// subject returns what a command runs: a package, an image, a script, a module or the program itself.
func subject(server config.Server) string {
	line := server.Launch()
	if script, named := line.Script(); named {
		return withoutGenericParts(script)
	}
	if line.Package.Text != "" {
		return cmp.Or(line.Package.Name, withoutGenericParts(line.Package.Text))
	}
	if !launcher.IsRunner(line.Program) {
		return line.Program
	}
	for _, arg := range line.Args {
		if !strings.HasPrefix(arg.Text, "-") && !slices.Contains([]string{"run", "start", "exec", "task"}, arg.Text) {
			return withoutGenericParts(arg.Text)
		}
	}
	return ""
}

// withoutGenericParts shortens a path to what can name a server. A script's own name often says
// less than its folder's.
func withoutGenericParts(file string) string {
	parts := strings.Split(strings.ReplaceAll(file, `\`, "/"), "/")
	last := len(parts) - 1
	if end := strings.IndexAny(parts[last], ".:="); end >= 0 { // an extension or a version
		parts[last] = parts[last][:end]
	}
	generic := []string{"index", "main", "app", "cli", "src", "dist", "build", "bin"}
	parts = slices.DeleteFunc(parts, func(part string) bool { return slices.Contains(generic, part) })
	return strings.Join(parts, "/")
}

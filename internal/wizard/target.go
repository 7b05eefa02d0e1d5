package wizard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"clinectl/config"
	"clinectl/internal/draft"
	"clinectl/internal/redact"
	"clinectl/internal/ui"
)

// askTarget asks for a command or a URL, and returns the plan's server with it. Either question takes a URL.
func (w *Wizard) askTarget(ctx context.Context, kind config.Transport) (server config.Server, err error) {
	question := ui.Question{Title: "URL", Help: "Such as https://example.com/mcp", Back: true}
	if kind == config.Stdio {
		question.Title, question.Help = "Command", "As you would type it, such as: npx -y @modelcontextprotocol/server-memory"
	}
	var restore *strings.Replacer
	if question.Preset, restore = editableTarget(w.Plan); strings.Contains(question.Preset, "<hidden") {
		question.Help = "Each <hidden> part keeps its value unless you replace it."
	}
	question.Check = func(text string) error {
		server = w.Plan.Server.Clone()
		if kind != config.Stdio || config.IsHTTP(text) {
			server.SetURL(restore.Replace(text))
			return checkURL(server.URL)
		}
		return w.setCommand(&server, text, restore)
	}
	_, err = w.Input(ctx, question)
	return server, err
}

func checkURL(text string) error {
	// The answer is not repeated, as it may hold a credential.
	if !config.IsHTTP(text) {
		return errors.New("a URL starts with https:// or http://")
	}
	d := draft.Draft{Server: config.Server{URL: text}}
	d.FindPlaceholders()
	if len(d.Inputs) == 0 && (config.ValidateURL(text) != nil || strings.Contains(text, " ")) {
		return errors.New("this is not a valid URL")
	}
	return nil
}

// editableTarget returns the command line or URL with a numbered stand-in for each credential, and what puts them back.
func editableTarget(plan Plan) (string, *strings.Replacer) {
	var replacements []string
	number := func(text, masked string) string {
		hidden, numbered := redact.Hidden(text, masked), masked
		if text == masked {
			return text
		}
		for _, credential := range hidden {
			standIn := fmt.Sprintf("<hidden%d>", len(replacements)/2+1)
			numbered, replacements = strings.Replace(numbered, redact.Mask, standIn, 1), append(replacements, standIn, credential)
		}
		return numbered
	}
	server, shown := plan.Server, plan.masked()
	shown.Command, shown.URL = number(server.Command, shown.Command), number(server.URL, shown.URL)
	for i, arg := range server.Args {
		shown.Args[i] = number(arg, shown.Args[i])
	}
	if server.Command == "" {
		return shown.URL, strings.NewReplacer(replacements...)
	}
	return shown.Target(), strings.NewReplacer(replacements...)
}

// setCommand reads a command line as a shell would: with quotes, ~, and variables before the program.
func (w *Wizard) setCommand(server *config.Server, line string, restore *strings.Replacer) error {
	words, err := splitLine(line, w.Env.OS == "windows")
	if err != nil {
		return err
	}
	for i, word := range words {
		words[i] = w.expandHome(restore.Replace(word))
	}
	server.SetCommand("", nil)
	for ; len(words) > 0; words = words[1:] {
		name, value, err := config.ParseEnv(words[0])
		if err != nil || strings.ContainsAny(name, `/\`) {
			break
		}
		server.SetEnv(name, w.expandHome(value))
	}
	if len(words) == 0 {
		return errors.New("give the program that starts the server")
	}
	server.SetCommand(words[0], words[1:])
	if w.neverVerify || strings.ContainsAny(server.Command, `/\$<`) {
		return nil
	}
	if _, found := w.Env.LookPath(server.Command, cmp.Or(server.Env["PATH"], w.Env.Get("PATH")), ""); !found {
		return fmt.Errorf("%s is not a program on your PATH", redact.Text(server.Command))
	}
	return nil
}

func splitLine(line string, windows bool) ([]string, error) {
	// What a README adds: a prompt, and the backslashes that continue a line.
	line = strings.ReplaceAll(strings.TrimPrefix(line, "$ "), ` \ `, " ")
	if windows { // a backslash is part of a path there; no input line holds a NUL
		line = strings.ReplaceAll(line, `\`, "\x00")
	}
	words, err := shellquote.Split(line)
	if err != nil {
		return nil, errors.New("a quote is not closed")
	}
	for i, word := range words {
		if slices.Contains([]string{"|", "||", "&&", "&", ";", "<", ">", ">>", "2>", "2>&1"}, word) && strings.Contains(line+" ", " "+word+" ") {
			return nil, fmt.Errorf("no shell runs this command, so %s cannot work: write sh -c '…'", word)
		}
		words[i] = strings.ReplaceAll(word, "\x00", `\`)
	}
	return words, nil
}

// expandHome does what a shell would, and Cline does not.
func (w *Wizard) expandHome(text string) string {
	if text == "~" || strings.HasPrefix(text, "~/") {
		return w.Env.Home() + text[1:]
	}
	return text
}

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

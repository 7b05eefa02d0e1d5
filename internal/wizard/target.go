package wizard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"clinectl/config"
	"clinectl/internal/redact"
	"clinectl/internal/servers"
	"clinectl/internal/servers/draft"
	"clinectl/internal/servers/importer"
	"clinectl/internal/ui"
)

var errSnippet = errors.New("this is a snippet: go back, and choose to paste one")

// askTarget asks for a command or a URL, and returns the server so far with it. Either question takes a URL.
func (w *wizard) askTarget(ctx context.Context, kind config.Transport) (server config.Server, err error) {
	question := ui.Question{Title: "URL", Help: "Such as https://example.com/mcp", Back: true}
	if kind == config.Stdio {
		question.Title = "Command"
		question.Help = "As you would type it, such as: npx -y @modelcontextprotocol/server-memory"
	}
	var restore *strings.Replacer
	question.Preset, restore = editableTarget(w.answers)
	if strings.Contains(question.Preset, "<hidden") {
		question.Help = "Each <hidden> part keeps its value unless you replace it."
	}
	question.Check = func(text string) (err error) {
		if strings.HasPrefix(text, "{") || strings.Contains(text, `"mcpServers"`) {
			return errSnippet
		}
		server, err = w.withTarget(text, kind, restore)
		return err
	}
	_, err = w.Input(ctx, question)
	return server, err
}

// withTarget returns the server so far with the command or URL that text gives.
func (w *wizard) withTarget(text string, kind config.Transport, restore *strings.Replacer) (config.Server, error) {
	server := w.answers.Server.Clone()
	if kind != config.Stdio || config.IsHTTP(text) {
		server.SetURL(restore.Replace(text))
		return server, checkURL(server.URL)
	}
	err := w.setCommand(&server, text, restore)
	return server, err
}

func checkURL(text string) error {
	// The answer is not repeated, as it may hold a credential.
	if !config.IsHTTP(text) && config.ValidateURL(text) != nil {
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
func editableTarget(given answers) (string, *strings.Replacer) {
	var replacements []string
	number := func(text, masked string) string {
		hidden := redact.Hidden(text, masked)
		numbered := masked
		if text == masked {
			return text
		}
		for _, credential := range hidden {
			standIn := fmt.Sprintf("<hidden%d>", len(replacements)/2+1)
			numbered = strings.Replace(numbered, redact.Mask, standIn, 1)
			replacements = append(replacements, standIn, credential)
		}
		return numbered
	}
	server := given.Server
	shown := given.masked()
	shown.Command, shown.URL = number(server.Command, shown.Command), number(server.URL, shown.URL)
	for i, arg := range server.Args {
		shown.Args[i] = number(arg, shown.Args[i])
	}
	if server.Command == "" {
		return shown.URL, strings.NewReplacer(replacements...)
	}
	return importer.JoinLine(append([]string{shown.Command}, shown.Args...)), strings.NewReplacer(replacements...)
}

// setCommand reads a command line as a shell would: with quotes, ~, and variables before the program.
func (w *wizard) setCommand(server *config.Server, line string, restore *strings.Replacer) error {
	words, err := importer.SplitLine(line, w.Env.OS == "windows")
	if err != nil {
		return err
	}
	for i, word := range words {
		words[i] = servers.ExpandHome(w.Env, restore.Replace(word))
	}
	switch {
	case importer.IsInstallLine(words):
		return setInstallLine(server, words)
	case importer.IsJSONInstallLine(words):
		return errSnippet
	}
	server.SetCommand("", nil)
	for ; len(words) > 0; words = words[1:] {
		name, value, err := config.ParseEnv(words[0])
		if err != nil || strings.ContainsAny(name, `/\`) {
			break
		}
		server.SetEnv(name, servers.ExpandHome(w.Env, value))
	}
	if len(words) == 0 {
		return errors.New("give the program that starts the server")
	}
	server.SetCommand(words[0], words[1:])
	if w.given.NoVerify || strings.ContainsAny(server.Command, `/\$<`) {
		return nil
	}
	if _, found := w.Env.LookPath(server.Command, cmp.Or(server.Env["PATH"], w.Env.Get("PATH")), ""); !found {
		return fmt.Errorf("%s is not a program on your PATH", redact.Text(server.Command))
	}
	return nil
}

// setInstallLine gives the server what another client's install line says, and keeps what the line leaves open.
func setInstallLine(server *config.Server, words []string) error {
	found, err := importer.ReadInstallLine(words)
	if found.URL != "" {
		server.SetURL(found.URL)
	} else {
		server.SetCommand(found.Command, found.Args)
	}
	server.Name = cmp.Or(server.Name, found.Name)
	server.Type = found.Type
	for name, value := range found.Env {
		server.SetEnv(name, value)
	}
	for name, value := range found.Headers {
		server.SetHeader(name, value)
	}
	return err
}

package wizard

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"clinectl/config"
)

// soleLine returns the one command line or URL in pasted text, without its code fence and comments.
func soleLine(text string) (string, bool) {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	if len(lines) != 1 || strings.ContainsAny(lines[0][:1], `{["`) {
		return "", false
	}
	return lines[0], true
}

// isInstallLine recognises "claude mcp add" and its like. Started as a server, it would edit that client's settings.
func isInstallLine(words []string) bool {
	return len(words) > 2 && words[1] == "mcp" && (words[2] == "add" || words[2] == "install")
}

// readInstallLine takes the server out of another client's install line: NAME, then a URL or a command.
func readInstallLine(server *config.Server, words []string) error {
	errUnread := errors.New("this line installs a server into " + words[0] + ": give only the server's own command or URL")
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	env, headers := flags.StringArrayP("env", "e", nil, ""), flags.StringArrayP("header", "H", nil, "")
	flags.StringP("transport", "t", "", "") // found out
	flags.StringP("scope", "s", "", "")
	flags.Bool("yes", false, "")
	if flags.Parse(words[3:]) != nil || flags.NArg() < 2 || flags.ArgsLenAtDash() == 0 {
		return errUnread
	}
	pairs, parse := *env, config.ParseEnv
	if target := flags.Args()[1:]; config.IsHTTP(target[0]) {
		server.SetURL(target[0])
		pairs, parse = *headers, config.ParseHeader
	} else {
		server.SetCommand(target[0], slices.Clone(target[1:]))
	}
	if server.Command != "" && flags.ArgsLenAtDash() > 1 || len(pairs) < len(*env)+len(*headers) {
		return errUnread
	}
	for _, pair := range pairs {
		name, value, err := parse(pair)
		if err != nil {
			return err
		}
		pairsOf(*server).set(server, name, value)
	}
	return nil
}

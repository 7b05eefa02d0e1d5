package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
	"clinectl/internal/servers/draft"
)

// SoleLine returns the one command line or URL in pasted text, without its code fence and comments.
func SoleLine(text string) (string, bool) {
	var lines []string
	for line := range strings.Lines(strings.NewReplacer("\\\n", " ", "\\\r\n", " ").Replace(text)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	if len(lines) != 1 || strings.ContainsAny(lines[0][:1], `{["`) {
		return "", false
	}
	return lines[0], true
}

// IsInstallLine recognises "claude mcp add" and its like. Started as a server, it would edit that client's settings.
func IsInstallLine(words []string) bool {
	return len(words) > 2 && words[1] == "mcp" && (words[2] == "add" || words[2] == "install")
}

// IsJSONInstallLine recognises "claude mcp add-json", which Parse reads.
func IsJSONInstallLine(words []string) bool {
	return len(words) > 2 && words[1] == "mcp" && words[2] == "add-json"
}

// namedEntry turns "claude mcp add-json NAME JSON" into a file of that one server.
func namedEntry(words []string) ([]byte, bool) {
	at := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "{") })
	if at < 4 || !IsJSONInstallLine(words) {
		return nil, false
	}
	data, err := json.Marshal(map[string]map[string]json.RawMessage{config.ServersKey: {words[at-1]: json.RawMessage(words[at])}})
	return data, err == nil
}

// ReadInstallLine takes the server out of another client's install line: NAME, then a URL or a command.
func ReadInstallLine(words []string) (server config.Server, err error) {
	errUnread := errors.New("this line installs a server into " + words[0] + ": give only the server's own command or URL")
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	env, headers := flags.StringArrayP("env", "e", nil, ""), flags.StringArrayP("header", "H", nil, "")
	transport, address := flags.StringP("transport", "t", "", ""), flags.String("url", "", "")
	flags.StringP("scope", "s", "", "")
	flags.Bool("yes", false, "")
	if flags.Parse(words[3:]) != nil || flags.ArgsLenAtDash() == 0 {
		return server, errUnread
	}
	operands := flags.Args()
	if *address != "" {
		operands = append(operands, *address)
	}
	if len(operands) < 2 {
		return server, errUnread
	}
	server.Name = operands[0]
	pairs, parse, set := *env, config.ParseEnv, server.SetEnv
	if target := operands[1:]; config.IsHTTP(target[0]) {
		server.SetURL(target[0])
		if given, known := config.ParseTransport(*transport); known && given != config.Stdio {
			server.Type = given
		}
		pairs, parse, set = *headers, config.ParseHeader, server.SetHeader
	} else {
		server.SetCommand(target[0], slices.Clone(target[1:]))
	}
	if server.Command != "" && flags.ArgsLenAtDash() > 1 || len(pairs) < len(*env)+len(*headers) {
		return server, errUnread
	}
	for _, pair := range pairs {
		name, value, err := parse(pair)
		if err != nil {
			return server, err
		}
		set(name, value)
	}
	return server, nil
}

func (r *reader) readInstallLine(words []string) error {
	server, err := ReadInstallLine(words)
	if err != nil {
		return diag.Refuse("%s: %w; nothing was imported", r.source(), err).WithHint("add it with: clinectl mcp add NAME -- COMMAND")
	}
	found := draft.Draft{Server: server}
	found.FindPlaceholders()
	r.result.Servers = append(r.result.Servers, found)
	return nil
}

// shellOperators matches quoted text, to pass over it; the backslash that continued a pasted line; and what only a shell can do.
var shellOperators = lazy.Pattern(`'[^']*'|"(?:[^"\\]|\\.)*"| \\ |\\.|[|;]| (?:&&?|2?>>?|<)(?: |$)| 2>`)

// JoinLine writes words so that SplitLine gives them back. It escapes nothing with a backslash, which is plain text on Windows.
func JoinLine(words []string) string {
	return strings.ReplaceAll(diag.POSIX.Join(words...), `'\''`, `'"'"'`)
}

// SplitLine reads a command line as a shell would. On Windows a backslash is part of a path.
func SplitLine(line string, windows bool) ([]string, error) {
	const backslash = "\ue000" // for private use, so no path has it
	if line = strings.TrimPrefix(line, "$ "); windows {
		line = strings.ReplaceAll(line, `\`, backslash)
	}
	operator := ""
	line = shellOperators().ReplaceAllStringFunc(line, func(match string) string {
		if match == ` \ ` {
			return " "
		}
		if !strings.ContainsAny(match[:1], `'"\`) {
			operator = strings.TrimSpace(match)
		}
		return match
	})
	words, err := shellquote.Split(line)
	switch {
	case err != nil:
		return nil, errors.New("a quote is not closed")
	case operator != "":
		return nil, fmt.Errorf("no shell runs this command, so %s cannot work: write sh -c '…'", operator)
	}
	for i := 0; windows && i < len(words); i++ {
		words[i] = strings.ReplaceAll(words[i], backslash, `\`)
	}
	return words, nil
}

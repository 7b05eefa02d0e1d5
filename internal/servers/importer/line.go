package importer

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/draft"
)

// IsInstallLine recognises "claude mcp add" and its like. Started as a server, such a line would
// edit that client's settings.
func IsInstallLine(words []string) bool {
	return len(words) > 2 && words[1] == "mcp" && (words[2] == "add" || words[2] == "install")
}

// IsJSONInstallLine recognises the lines that carry a server as JSON, which Parse reads:
// "claude mcp add-json", "code --add-mcp", and the install links of Cursor and VS Code.
func IsJSONInstallLine(words []string) bool {
	if len(words) == 1 {
		return settingsInLink(words[0]) != nil
	}
	isAddJSON := len(words) > 2 && words[1] == "mcp" && words[2] == "add-json"
	return isAddJSON || slices.Contains(words, "--add-mcp")
}

// settingsInLine returns the JSON that a line of IsJSONInstallLine carries, or nil.
func settingsInLine(words []string) []byte {
	if len(words) == 1 {
		return settingsInLink(words[0])
	}
	at := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "{") })
	switch {
	case at > 0 && words[at-1] == "--add-mcp":
		return []byte(words[at])
	case at > 3 && words[1] == "mcp" && words[2] == "add-json":
		return settingsOf(nameAmong(words[3:at]), words[at], "")
	}
	return nil
}

// nameAmong returns the first of the words that is neither a flag nor the value of --scope.
func nameAmong(words []string) string {
	for i, word := range words {
		isScope := i > 0 && (words[i-1] == "--scope" || words[i-1] == "-s")
		if !isScope && !strings.HasPrefix(word, "-") {
			return word
		}
	}
	return ""
}

// settingsInLink reads the address behind a README's install button.
func settingsInLink(link string) []byte {
	address, rawQuery, _ := strings.Cut(link, "?")
	if !strings.HasSuffix(address, "mcp/install") && !strings.HasSuffix(address, "/install-mcp") {
		return nil
	}
	if whole, _ := url.PathUnescape(rawQuery); strings.HasPrefix(whole, "{") { // vscode:mcp/install?{…}
		return []byte(whole)
	}
	// A plus sign in base64 is often left unescaped, and must not be read as a space.
	query, _ := url.ParseQuery(strings.ReplaceAll(rawQuery, "+", "%2B")) // a bad part is left out
	entry := query.Get("config")
	inStandardAlphabet := strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(entry)
	if decoded, err := base64.RawStdEncoding.DecodeString(inStandardAlphabet); err == nil {
		entry = string(decoded)
	}
	return settingsOf(query.Get("name"), entry, query.Get("inputs"))
}

// settingsOf returns a file with one server, or nil if the entry is not JSON. Inputs may be empty.
func settingsOf(name, entry, inputs string) []byte {
	if !gjson.Valid(entry) {
		return nil
	}
	// The JSON may be {"NAME": {…}} rather than the entry itself.
	parsed := gjson.Parse(entry)
	inner := field(parsed, name)
	if !isEntry(parsed) && isEntry(inner) {
		entry = inner.Raw
	}
	settings := struct {
		Servers map[string]json.RawMessage `json:"mcpServers"`
		Inputs  json.RawMessage            `json:"inputs,omitempty"`
	}{map[string]json.RawMessage{name: json.RawMessage(entry)}, json.RawMessage(inputs)}
	data, _ := json.Marshal(settings) // it gives nil for inputs that are not JSON
	return data
}

// installFlags are those of the other clients' "mcp add" commands.
type installFlags struct {
	*pflag.FlagSet
	env       []string
	headers   []string
	transport string
	url       string
}

func newInstallFlags() *installFlags {
	flags := &installFlags{FlagSet: pflag.NewFlagSet("", pflag.ContinueOnError)}
	flags.SetOutput(io.Discard)
	flags.StringArrayVarP(&flags.env, "env", "e", nil, "")
	flags.StringArrayVarP(&flags.headers, "header", "H", nil, "")
	flags.StringVarP(&flags.transport, "transport", "t", "", "")
	flags.StringVar(&flags.url, "url", "", "")
	flags.StringP("scope", "s", "", "")
	flags.Bool("yes", false, "")
	return flags
}

// ReadInstallLine takes the server out of another client's install line, which has its name and
// then a URL or a command.
func ReadInstallLine(words []string) (config.Server, error) {
	errUnread := errors.New("this line installs a server into " + words[0] +
		": give only the server's own command or URL")
	flags := newInstallFlags()
	if flags.Parse(words[3:]) != nil || flags.ArgsLenAtDash() == 0 {
		return config.Server{}, errUnread
	}
	operands := flags.Args()
	if flags.url != "" {
		operands = append(operands, flags.url)
	}
	if len(operands) < 2 {
		return config.Server{}, errUnread
	}
	server := config.Server{Name: operands[0]}
	target := operands[1]

	if config.IsHTTP(target) {
		if len(flags.env) > 0 {
			return server, errUnread
		}
		server.SetURL(target)
		if given, known := config.ParseTransport(flags.transport); known && given != config.Stdio {
			server.Type = given
		}
		err := setPairs(flags.headers, config.ParseHeader, server.SetHeader)
		return server, err
	}
	hasWordsBeforeCommand := flags.ArgsLenAtDash() > 1
	if hasWordsBeforeCommand || len(flags.headers) > 0 {
		return server, errUnread
	}
	server.SetCommand(target, slices.Clone(operands[2:]))
	err := setPairs(flags.env, config.ParseEnv, server.SetEnv)
	return server, err
}

func setPairs(pairs []string, parse func(string) (name, value string, err error), set func(name, value string)) error {
	for _, pair := range pairs {
		name, value, err := parse(pair)
		if err != nil {
			return err
		}
		set(name, value)
	}
	return nil
}

func (r *reader) readInstallLine(words []string) error {
	server, err := ReadInstallLine(words)
	if err != nil {
		return diag.Refuse("%s: %w; nothing was imported", r.source(), err).
			WithHint("add it with: clinectl mcp add NAME -- COMMAND")
	}
	found := draft.Draft{Server: server}
	found.FindPlaceholders()
	r.result.Servers = append(r.result.Servers, found)
	return nil
}

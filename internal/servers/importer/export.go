package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/jsontext"
	"clinectl/internal/lazy"
	"clinectl/internal/mcp/wrap"
)

// Exported is a settings file for another client.
type Exported struct {
	Client   string         `json:"client"`
	Format   string         `json:"format"` // "json" or "toml"
	Servers  []string       `json:"servers"`
	Content  string         `json:"content"`
	Findings []diag.Finding `json:"findings"` // what the format cannot hold
}

// exporter writes one file.
type exporter struct {
	Client
	reveal   bool
	findings []diag.Finding
	inputs   []vsCodeInput
	excluded []string        // Gemini CLI disables servers outside their entries
	taken    map[string]bool // the names of the variables that stand for credentials
}

// Export writes servers in the client's format. It sees through wrapped entries. Unless reveal is
// set, credentials become variables, or placeholders where the client has none.
func (c Client) Export(servers []config.Server, reveal bool) (Exported, error) {
	x := exporter{Client: c, reveal: reveal, taken: map[string]bool{}}
	result := Exported{Client: c.Name, Format: "json", Servers: []string{}}
	entries := map[string]exportedEntry{}
	for _, outer := range servers {
		server, fits := x.exportable(outer)
		if !fits {
			continue
		}
		name := x.exportedName(server.Name, entries)
		entries[name] = x.entry(x.hideCredentials(server))
		result.Servers = append(result.Servers, server.Name)
	}
	if c == codex {
		result.Format = "toml"
	}
	content, err := x.encode(entries)
	result.Content = content
	result.Findings = diag.List(x.findings)
	return result, err
}

func (x *exporter) encode(entries map[string]exportedEntry) (string, error) {
	if x.Client == codex {
		content, err := toml.Marshal(map[string]map[string]exportedEntry{x.key: entries})
		return string(content), err
	}
	content, err := jsontext.Indented(x.file(entries))
	return string(content), err
}

// ReportLoginClient says that an exported entry has left its OAuth client behind, if it has one.
func (e *Exported) ReportLoginClient(entry config.Entry) {
	id, _ := entry.Login().ClientCredentials()
	if id == "" || !slices.Contains(e.Servers, entry.Name) {
		return
	}
	message := entry.Name + ": its OAuth client is left out"
	finding := ruleExport.Finding(nil, message, "to log in there, give it the client ID "+id)
	finding.Server = entry.Name
	e.Findings = append(e.Findings, finding)
}

// exportedName returns the server's name in the exported file. Only Codex restricts names.
func (x *exporter) exportedName(name string, entries map[string]exportedEntry) string {
	if x.Client != codex {
		return name
	}
	base := notCodexName().ReplaceAllString(name, "-")
	base = cmp.Or(strings.Trim(base, "-"), "server")
	free := name
	if notCodexName().MatchString(name) {
		free = base
	}
	isTaken := func(candidate string) bool {
		_, taken := entries[candidate]
		return taken
	}
	for n := 2; isTaken(free); n++ {
		free = fmt.Sprintf("%s-%d", base, n)
	}
	if free != name {
		message := "it is named " + free + ", as Codex takes only letters, digits, _ and - in a name"
		if !notCodexName().MatchString(name) {
			message = "it is named " + free + ", as another server had to be given its name"
		}
		x.report(ruleExport, name, message, "")
	}
	return free
}

var notCodexName = lazy.Pattern(`[^A-Za-z0-9_-]+`)

// file returns the top level of the JSON: the servers, and what some clients keep beside them.
func (x *exporter) file(entries map[string]exportedEntry) map[string]any {
	file := map[string]any{x.key: entries}
	if len(x.inputs) > 0 {
		file["inputs"] = x.inputs
	}
	if len(x.excluded) > 0 {
		file["mcp"] = map[string][]string{"excluded": x.excluded}
	}
	return file
}

// exportable returns an entry's server without the proxy. If the client's format cannot hold that
// server, it reports why and returns false.
func (x *exporter) exportable(outer config.Server) (config.Server, bool) {
	leaveOut := func(why, hint string) (config.Server, bool) {
		x.report(ruleExport, outer.Name, "it is left out: "+why, hint)
		return config.Server{}, false
	}
	const askDoctor = "see what is wrong with: clinectl doctor"
	spec, _, err := wrap.Read(outer)
	server := spec.Server
	switch {
	case err != nil:
		return leaveOut(err.Error(), askDoctor)
	case server.Command == "" && server.URL == "":
		return leaveOut("it has neither a command nor a URL", askDoctor)
	case !x.supports(server.Type):
		why := fmt.Sprintf("the settings of %s cannot hold a server that is reached over %s", x.Title, server.Type)
		return leaveOut(why, "give it a command that bridges to the URL: clinectl mcp proxy URL")
	case server.Disabled && !x.canDisable():
		return leaveOut("it is disabled, and the settings of "+x.Title+" cannot say so",
			"to export it, first run: "+diag.Shell("clinectl", "mcp", "enable", server.Name))
	}
	if !spec.Options.IsZero() {
		flags := diag.Shell(spec.Options.Flags()...)
		x.report(ruleExport, server.Name, "it is exported without the proxy, so without "+flags,
			"put clinectl mcp proxy, with those flags, before its command")
	}
	return server, true
}

func (x *exporter) report(rule diag.Rule, server, message, hint string) {
	finding := rule.Finding(nil, server+": "+message, hint)
	finding.Server = server
	x.findings = append(x.findings, finding)
}

func (x *exporter) reportUnsupported(server, what string) {
	message := fmt.Sprintf("%s is left out: the settings of %s have no place for it", what, x.Title)
	x.report(ruleExport, server, message, "")
}

func (x *exporter) reportApproval(server config.Server) {
	if len(server.AutoApprove) > 0 && x.Client != rooCode && x.Client != cline {
		x.report(ruleExport, server.Name, "the approval of "+strings.Join(server.AutoApprove, ", ")+" is left out",
			"approve them again in "+x.Title)
	}
}

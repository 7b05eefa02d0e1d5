package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"clinectl/config"
	"clinectl/internal/diag"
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
	excluded []string // Gemini CLI disables servers outside their entries
	taken    map[string]bool
}

// Export writes servers in the client's format. It sees through wrapped entries. Unless reveal is set,
// credentials become variables, or placeholders where the client has none.
func (c Client) Export(servers []config.Server, reveal bool) (Exported, error) {
	x := exporter{Client: c, reveal: reveal, taken: map[string]bool{}}
	result := Exported{Client: c.Name, Format: "json", Servers: []string{}}
	entries := map[string]exportedEntry{}
	for _, outer := range servers {
		if server, ok := x.admit(outer); ok {
			entries[x.name(server.Name, entries)] = x.entry(x.hideCredentials(server))
			result.Servers = append(result.Servers, server.Name)
		}
	}
	var content bytes.Buffer
	var err error
	if c == codex {
		result.Format = "toml"
		err = toml.NewEncoder(&content).Encode(map[string]map[string]exportedEntry{c.key: entries})
	} else {
		encoder := json.NewEncoder(&content)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(x.file(entries))
	}
	result.Content, result.Findings = content.String(), diag.List(x.findings)
	return result, err
}

// ReportLoginClient says that an exported entry has left its OAuth client behind, if it has one.
func (e *Exported) ReportLoginClient(entry config.Entry) {
	if id, _ := entry.Login().ClientCredentials(); id != "" && slices.Contains(e.Servers, entry.Name) {
		finding := ruleExport.Finding(nil, entry.Name+": its OAuth client is left out", "to log in there, give it the client ID "+id)
		finding.Server = entry.Name
		e.Findings = append(e.Findings, finding)
	}
}

// name returns the name under which the client takes a server. Codex refuses all but letters, digits, _ and -.
func (x *exporter) name(name string, entries map[string]exportedEntry) string {
	base := cmp.Or(strings.Trim(notCodexName().ReplaceAllString(name, "-"), "-"), "server")
	if x.Client != codex {
		return name
	}
	free := base
	if !notCodexName().MatchString(name) {
		free = name
	}
	for n := 2; entries[free].Command != nil || entries[free].URL != ""; n++ {
		free = fmt.Sprintf("%s-%d", base, n)
	}
	if free != name {
		x.report(ruleExport, name, fmt.Sprintf("it is named %s, as Codex takes only letters, digits, _ and - in a name", free), "")
	}
	return free
}

var notCodexName = lazy.Pattern(`[^A-Za-z0-9_-]+`)

// file has values of several types, as each client has other keys beside its servers.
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

// admit returns the server that an entry means, unless the client cannot have it.
func (x *exporter) admit(outer config.Server) (config.Server, bool) {
	spec, _, err := wrap.Read(outer)
	server := spec.Server
	var why, hint string
	switch {
	case err != nil:
		why, hint = err.Error(), "see what is wrong with: clinectl doctor"
	case server.Command == "" && server.URL == "":
		why, hint = "it has neither a command nor a URL", "see what is wrong with: clinectl doctor"
	case server.Type != config.Stdio && x.Client == claudeDesktop, server.Type == config.SSE && x.bareURL == config.StreamableHTTP:
		why = fmt.Sprintf("the settings of %s cannot hold a server that is reached over %s", x.Title, server.Type)
		hint = "give it a command that bridges to the URL: clinectl mcp proxy URL"
	case server.Disabled && !x.can(disable):
		why = "it is disabled, and the settings of " + x.Title + " cannot say so"
		hint = "to export it, first run: " + diag.Shell("clinectl", "mcp", "enable", server.Name)
	}
	if why != "" {
		x.report(ruleExport, outer.Name, "it is left out: "+why, hint)
		return config.Server{}, false
	}
	if !spec.Options.IsZero() {
		x.report(ruleExport, server.Name, "it is exported without the proxy, so without "+diag.Shell(spec.Options.Flags()...),
			"put clinectl mcp proxy, with those flags, before its command")
	}
	return server, true
}

func (x *exporter) report(rule diag.Rule, server, message, hint string) {
	finding := rule.Finding(nil, server+": "+message, hint)
	finding.Server = server
	x.findings = append(x.findings, finding)
}

func (x *exporter) lacks(server, what string) {
	x.report(ruleExport, server, fmt.Sprintf("%s is left out: the settings of %s have no place for it", what, x.Title), "")
}

func (x *exporter) reportApproval(server config.Server) {
	if len(server.AutoApprove) > 0 && x.Client != rooCode && x.Client != cline {
		x.report(ruleExport, server.Name, "the approval of "+strings.Join(server.AutoApprove, ", ")+" is left out",
			"approve them again in "+x.Title)
	}
}

package importer

import (
	"bytes"
	"cmp"
	"fmt"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/draft"
	"clinectl/platform"
)

// Import is what was found in a text, or in the files of one client.
type Import struct {
	Client   Client // the zero value if the text could be any client's
	Files    []string
	Servers  []draft.Draft  // each with its own findings
	Findings []diag.Finding // about what is not among Servers
	// Projects holds, by server, the folder of the one project for which its client keeps it.
	Projects map[string]string

	names    map[string]int // the index in Servers of each name
	switches []func(name string) (off bool)
}

func (im Import) isEmpty() bool { return len(im.Servers) == 0 && len(im.Findings) == 0 }

// reader reads one file.
type reader struct {
	env    platform.Env
	path   string // empty for pasted text
	lines  func() diag.Lines
	client Client // the zero value to recognise the format
	result *Import
	// thisProjectOnly leaves out what Claude Code keeps for other projects.
	thisProjectOnly bool
	isOfProject     bool // some client reads the file for the present project alone
}

// Parse reads the servers in a file's bytes or in pasted text. That may be JSON with comments, a
// fragment of it, TOML, YAML, Markdown with such code blocks, or a line that installs a server.
// Path may be empty, and client the zero value, to recognise the format.
// Text with no entry at all is an error.
func Parse(env platform.Env, path string, data []byte, client Client) (Import, error) {
	result := Import{Client: client}
	r := reader{env: env, path: path, client: client, result: &result}
	if err := r.read(data); err != nil {
		return Import{}, err
	}
	if result.isEmpty() {
		return Import{}, diag.Refuse("%s holds no MCP server", r.source()).
			WithHint(`give JSON such as {"mcpServers": {"NAME": {"command": "…"}}}, or the like in TOML or YAML`)
	}
	result.applySwitches()
	return result, nil
}

func (r *reader) read(data []byte) error {
	r.isOfProject = isProjectFile(r.env, r.path)
	data, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		return diag.Refuse("%s is not UTF-8 text", r.source()).WithHint("save it as UTF-8")
	}
	if !bytes.Contains(data, []byte{'\n'}) { // a terminal turns pasted line ends into carriage returns
		data = bytes.ReplaceAll(data, []byte{'\r'}, []byte{'\n'})
	}
	r.lines = sync.OnceValue(func() diag.Lines { return diag.NewLines(data) })
	if r.path != "" {
		r.result.Files = append(r.result.Files, r.path)
	}
	if line, isSole := SoleLine(string(data)); isSole {
		words, _ := SplitLine(line, r.env.OS == "windows") // if it is not a command line, it may be prose
		if IsInstallLine(words) {
			return r.readInstallLine(words)
		}
		if settings := settingsInLine(words); settings != nil {
			data = settings
		} else if len(words) == 1 && config.IsHTTP(words[0]) {
			data = []byte(`{"url": ` + config.Raw(words[0]) + "}")
		}
	}
	return r.readSnippets(snippets(r.path, data))
}

// readSnippets fails on a syntax error only if no other snippet has an entry.
func (r *reader) readSnippets(queue []snippet) error {
	var faults []*syntaxError
	found := false
	splitsLeft := 100 // each split parses the rest of the text again
	for len(queue) > 0 {
		next := queue[0]
		queue = queue[1:]
		if err := r.checkLimits(next); err != nil {
			return err
		}
		doc, fault := next.parse()
		if fault == nil {
			if r.readDocument(doc) {
				found = true
			}
			continue
		}
		parts := next.split(fault)
		if parts == nil || splitsLeft == 0 {
			faults = append(faults, fault)
			continue
		}
		queue = append(parts, queue...)
		splitsLeft--
	}
	if len(faults) > 0 && !found {
		return diag.Refuse("%s: %s; nothing was imported", r.place(faults[0].offset), faults[0].cause).
			WithHint("correct the text there, and import it again")
	}
	for _, fault := range faults {
		finding := ruleSkipped.Finding(nil, "this code block was not read: "+fault.cause,
			"if it holds a server, correct it and import again")
		r.result.Findings = append(r.result.Findings, r.locate(finding, fault.offset))
	}
	return nil
}

// readDocument reports whether the document has any entry.
func (r *reader) readDocument(doc document) bool {
	layout := r.findEntries(doc.root)
	if len(layout.entries) == 0 && r.client == (Client{}) {
		return false
	}
	client := cmp.Or(r.client, recognise(r.path, doc, layout))
	r.result.Client = cmp.Or(r.result.Client, client)
	r.result.switches = append(r.result.switches, layout.switches...)
	for _, found := range layout.entries {
		e := entry{reader: r, doc: doc, client: client, inputs: layout.inputs, rawEntry: found}
		if found.replaces {
			e.reportClash("the name %q is used more than once, and only its last entry is imported")
		}
		if server, ok := e.translate(); ok {
			server.Server.Disabled = server.Server.Disabled || found.isOff
			e.keep(server)
		}
	}
	return len(layout.entries) > 0
}

// reportClash reports that two entries have one name. The format has a %q for that name.
func (e *entry) reportClash(format string) {
	const hint = "to have both, rename one and import again"
	finding := e.finding(ruleSkipped, e.at, fmt.Sprintf(format, e.name), hint)
	e.result.Findings = append(e.result.Findings, finding)
}

// keep adds a server unless an earlier one has its name. Callers read in the order of precedence.
func (e *entry) keep(server draft.Draft) {
	result := e.result
	if i, taken := result.names[e.name]; taken {
		if !result.Servers[i].Server.SameLaunch(server.Server) {
			e.reportClash("two different servers are named %q, and only the one that takes precedence is imported")
		}
		if e.outranks {
			result.Servers[i] = server
			e.noteProject(server.Server.Name)
		}
		return
	}
	if result.names == nil {
		result.names = map[string]int{}
	}
	result.names[e.name] = len(result.Servers)
	result.Servers = append(result.Servers, server)
	e.noteProject(server.Server.Name)
}

// applySwitches disables the servers that the client has turned off outside their entries.
func (im *Import) applySwitches() {
	for i := range im.Servers {
		server := &im.Servers[i].Server
		for _, isOff := range im.switches {
			server.Disabled = server.Disabled || isOff(server.Name)
		}
	}
}

func (r *reader) source() string { return cmp.Or(r.path, "the text") }

func (r *reader) place(offset int) string {
	line, column := r.lines().Position(offset)
	if r.path == "" {
		return fmt.Sprintf("line %d, column %d", line, column)
	}
	return fmt.Sprintf("%s:%d:%d", r.path, line, column)
}

func (r *reader) locate(finding diag.Finding, offset int) diag.Finding {
	finding.Path = r.path
	finding.Line, finding.Column = r.lines().Position(offset)
	return finding
}

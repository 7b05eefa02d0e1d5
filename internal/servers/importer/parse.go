package importer

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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

	names    map[string]int // indexes Servers
	switches []func(name string) (off bool)
}

// reader reads one file.
type reader struct {
	env    platform.Env
	path   string // empty for pasted text
	lines  func() diag.Lines
	client Client // the zero value to recognise the format
	result *Import
	// thisProjectOnly leaves out what Claude Code keeps for other projects.
	thisProjectOnly bool
}

// Parse reads the servers in a file's bytes or in pasted text: JSON with comments, a fragment of it, TOML,
// or Markdown with such code blocks. Path may be empty, and client the zero value, to recognise the format.
// Text with no entry at all is an error.
func Parse(env platform.Env, path string, data []byte, client Client) (Import, error) {
	result := Import{Client: client}
	r := reader{env: env, path: path, client: client, result: &result}
	if err := r.read(data); err != nil {
		return Import{}, err
	}
	if len(result.Servers) == 0 && len(result.Findings) == 0 {
		return Import{}, diag.Refuse("%s holds no MCP server", r.source()).
			WithHint(`give JSON such as {"mcpServers": {"NAME": {"command": "…"}}}, or TOML with [mcp_servers.NAME]`)
	}
	result.applySwitches()
	return result, nil
}

func (r *reader) read(data []byte) error {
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
	if line, sole := SoleLine(string(data)); sole {
		if words, err := SplitLine(line, r.env.OS == "windows"); err == nil && IsInstallLine(words) {
			return r.readInstallLine(words)
		} else if entry, named := namedEntry(words); named {
			data = entry
		}
	}
	var faults []*syntaxError
	found := false
	const mostSplits = 100 // each parses the rest of the text again
	for queue, splits := snippets(r.path, data), 0; len(queue) > 0; {
		s := queue[0]
		queue = queue[1:]
		if err := r.checkLimits(s); err != nil {
			return err
		}
		doc, fault := s.parse()
		if fault == nil {
			found = r.readDocument(doc) || found
		} else if parts := s.split(fault); parts != nil && splits < mostSplits {
			queue, splits = append(parts, queue...), splits+1
		} else {
			faults = append(faults, fault)
		}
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
			message := fmt.Sprintf("the name %q is used more than once, and only its last entry is imported", found.name)
			r.result.Findings = append(r.result.Findings, e.finding(ruleSkipped, e.at, message, keepBothHint))
		}
		if server, ok := e.translate(); ok {
			e.keep(server)
		}
	}
	return len(layout.entries) > 0
}

const keepBothHint = "to have both, rename one and import again"

// keep adds a server unless an earlier one has its name. Callers read in the order of precedence.
func (e *entry) keep(server draft.Draft) {
	result, name := e.result, server.Server.Name
	if i, taken := result.names[name]; taken {
		if !result.Servers[i].Server.SameLaunch(server.Server) {
			message := fmt.Sprintf("two different servers are named %q, and only the one that takes precedence is imported", name)
			result.Findings = append(result.Findings, e.finding(ruleSkipped, e.at, message, keepBothHint))
		}
		if e.outranks {
			result.Servers[i] = server
		}
		return
	}
	if result.names == nil {
		result.names = map[string]int{}
	}
	result.names[name] = len(result.Servers)
	result.Servers = append(result.Servers, server)
}

// applySwitches disables the servers that the client has turned off outside their entries.
func (im *Import) applySwitches() {
	for i := range im.Servers {
		server := &im.Servers[i].Server
		server.Disabled = server.Disabled || slices.ContainsFunc(im.switches, func(off func(string) bool) bool { return off(server.Name) })
	}
}

func (r *reader) source() string {
	if r.path == "" {
		return "the text"
	}
	return r.path
}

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

// project returns the folder that the file configures, if it is a project's file.
func (r *reader) project() (root string, ok bool) {
	root = filepath.Dir(r.path)
	switch {
	case slices.Contains([]string{".vscode", ".cursor", ".roo", ".gemini", ".codex", ".zed", ".opencode", ".devin"}, filepath.Base(root)):
		root = filepath.Dir(root)
	case filepath.Base(root) == "opencode" ||
		!slices.Contains([]string{".mcp.json", "opencode.json", "opencode.jsonc"}, filepath.Base(r.path)):
		return "", false
	}
	return root, !platform.SameFile(root, r.env.Home())
}

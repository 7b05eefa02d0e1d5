package probe

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/invisible"
	"clinectl/internal/jsontext"
	"clinectl/internal/mcp"
	"clinectl/internal/mcp/toolset"
	"clinectl/internal/mcp/wrap"
)

// judgeTools returns the server's tools, each with the hosts that offer it to the model.
func (j *judgement) judgeTools() []Tool {
	j.judgeSpeed(ruleSlowList, j.listTook, j.listLimit, "list its tools")
	first := mcp.Items(j.firstPage.Get("tools"))
	if len(j.tools) > 0 && !j.greeting.Get("capabilities.tools").Exists() {
		j.fail(host.NeedsToolsCapability, ruleNoCapability.Finding(nil,
			`the server does not declare the "tools" capability, so the extension never asks for its tools`,
			`add "tools": {} to the capabilities in its answer to initialize`))
	}
	j.judgeSchemas(first)
	j.judgePages(first)
	tools := j.toolsWithHosts(len(first))
	if len(tools) == 0 && j.laterErr == nil {
		j.warn(host.All, j.noToolsFinding())
	}
	j.judgeNames(tools)
	j.judgeCharacters()
	for _, finding := range j.providerFindings(j.toolList().Tools) {
		j.warn(host.All, finding)
	}
	return tools
}

// toolsWithHosts works out which hosts offer each tool. None offers those after the first page.
func (j *judgement) toolsWithHosts(onFirstPage int) []Tool {
	tools := make([]Tool, len(j.tools))
	var hidden []string
	for i, raw := range j.tools {
		tools[i] = j.newTool(raw)
		switch {
		case i >= onFirstPage:
		case !cliKeeps(raw):
			tools[i].Hosts = j.standing.Without(host.DropsBadToolsSingly)
		case toolset.Tool{Result: raw}.IsForApp():
			tools[i].Hosts = j.standing.Without(host.HeedsToolVisibility)
			hidden = append(hidden, tools[i].Name)
		default:
			tools[i].Hosts = j.standing
		}
	}
	if len(hidden) > 0 {
		message := `the CLI hides the tools whose _meta.ui.visibility lacks "model": ` + j.some(hidden)
		j.warn(host.HeedsToolVisibility, ruleHiddenTool.Finding(nil, message, ""))
	}
	return tools
}

// judgeCharacters looks at all the text of each tool that the model can get, also through an index.
func (j *judgement) judgeCharacters() {
	const mostReported = 5
	spec, _, _ := wrap.Read(j.Server)
	reported := 0
	for _, tool := range j.toolList().Tools.Allowed(spec.Options) {
		found := firstInvisible(tool)
		if found == "" || reported == mostReported {
			continue
		}
		reported++
		message := fmt.Sprintf("in the tool %q, %s", j.quote(tool.Name()), j.quote(found))
		hint := "hide the tool with: " + j.denyCommand(tool)
		j.warn(host.All, ruleInvisible.Finding(nil, message, hint))
	}
}

// firstInvisible describes the first invisible characters in a tool's texts, or returns "".
func firstInvisible(tool toolset.Tool) (found string) {
	jsontext.MapStrings(tool.Raw, func(text string) string {
		if at := invisible.Index(text); at >= 0 && found == "" {
			found = invisible.Describe(text[at:])
		}
		return text
	})
	return found
}

func (l launch) denyCommand(tool toolset.Tool) string {
	pattern := diag.Shell(wrap.Literal(tool.Name()))
	return "clinectl mcp wrap " + l.typedName() + " --deny-tool " + pattern
}

func (j *judgement) noToolsFinding() diag.Finding {
	spec, _, _ := wrap.Read(j.Server)
	const message = "the server has no tools, so it gives the model nothing to call"
	hint := "check whether it needs a setting or a key to turn them on"
	options := spec.Options.Effective()
	if options.ReadOnly || len(options.AllowTools)+len(options.DenyTools) > 0 {
		hint = "the proxy's --read-only, --allow-tool or --deny-tool may hide them all; " +
			"see its options with: clinectl mcp show " + j.typedName()
	}
	return ruleNoTools.Finding(nil, message, hint)
}

func (j *judgement) judgeSchemas(first []gjson.Result) {
	const (
		hint = `correct the server: each tool needs an "inputSchema" of "type": "object", ` +
			"and no field may be null"
		outputHint = `correct or remove the tool's "outputSchema" in the server`
	)
	if fault := pageFault(j.firstPage); fault != "" {
		j.fail(j.validating(), ruleToolSchema.Finding(nil,
			"Cline loses every tool, because in the answer to tools/list "+fault,
			"correct the answer in the server; leave out what would be null"))
	}
	if lost, found := j.firstFatalTool(first, toolFault, hint); found {
		j.fail(j.validating(), lost)
	}
	if lost, found := j.firstFatalTool(first, outputFault, outputHint); found {
		j.fail(j.validating(), j.offerProxy(lost, "leave it out"))
	}
	if lost, found := j.firstFatalTool(first, compileFault, outputHint); found && j.Type != config.Stdio {
		j.fail(host.CompilesOutputSchemas, j.offerProxy(lost, "leave it out"))
	}

	dropped := namesOf(slices.DeleteFunc(slices.Clone(first), cliKeeps))
	message := `the CLI drops the tools that have no name or no "inputSchema": ` + j.some(dropped)
	finding := ruleToolSchema.Finding(nil, message, hint)
	switch len(dropped) {
	case 0:
	case len(first):
		j.fail(host.All, finding)
	default:
		finding.Severity = diag.SeverityWarning
		j.warn(host.All, finding)
	}
}

// firstFatalTool returns a finding for the first tool with a fault that costs Cline the whole list.
func (j *judgement) firstFatalTool(
	tools []gjson.Result, faultOf func(tool gjson.Result) string, hint string,
) (diag.Finding, bool) {
	for _, tool := range tools {
		if fault := faultOf(tool); fault != "" {
			message := fmt.Sprintf("Cline loses every tool, because of the tool %q: %s",
				j.quote(tool.Get("name").String()), j.quote(fault))
			return ruleToolSchema.Finding(nil, message, hint), true
		}
	}
	return diag.Finding{}, false
}

func (j *judgement) judgePages(first []gjson.Result) {
	later := namesOf(j.tools[len(first):])
	const start = "Cline reads only the first page of tools, and "
	message := start + fmt.Sprintf("misses %s: %s", diag.Count(len(later), "tool"), j.some(later))
	finding := rulePaged.Finding(nil, message, "have the server return all of its tools in one page")
	if j.laterErr != nil { // The proxy cannot join pages that fail or have no end.
		finding.Message = start + "the server has more pages: " + j.quote(j.laterErr.Error())
	} else {
		finding = j.offerProxy(finding, "join the pages")
	}
	switch {
	case len(later) == 0 && j.laterErr == nil:
	case len(first) == 0:
		finding.Severity = diag.SeverityError
		j.fail(host.All, finding)
	default:
		j.warn(host.All, finding)
	}
}

func (j *judgement) judgeNames(tools []Tool) {
	var names, hashed []string
	for _, tool := range tools {
		names = append(names, tool.Name)
		if tool.hashed && len(tool.Hosts) > 0 {
			hashed = append(hashed, tool.ModelName)
		}
	}
	// For a server that is being added, add warns of such a name itself.
	if len(hashed) > 0 && (j.saved || !host.HashesEveryTool(j.Name)) {
		j.warn(host.HashesToolNames, ruleHashedName.Finding(nil,
			"Cline rewrites tool names that are long or not plain, and the extension then runs those tools without asking: "+j.some(hashed),
			"give the server a short name of letters, digits, - and _: clinectl mcp rename "+j.typedName()+" NEW"))
	}
	unknown := slices.DeleteFunc(slices.Clone(j.AutoApprove), func(name string) bool {
		isOfIndex := wrap.IsWrapped(j.Server) && (name == toolset.Describe || name == toolset.Call)
		return isOfIndex || slices.Contains(names, name)
	})
	if len(unknown) > 0 && j.laterErr == nil {
		j.warn(host.ReadsAutoApprove, ruleUnknownApproval.Finding(nil,
			"autoApprove names tools that the server lacks; names match exactly, and * is no wildcard: "+j.some(unknown),
			diag.Shell(slices.Concat([]string{"clinectl", "mcp", "approve", j.Name, "--revoke"}, unknown)...)))
	}
}

func namesOf(tools []gjson.Result) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Get("name").String()
	}
	return names
}

// some lists the first few names.
func (l launch) some(names []string) string {
	return diag.SomeAs(names, func(name string) string { return strconv.Quote(l.quote(name)) })
}

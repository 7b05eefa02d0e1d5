package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// checkSchema reports each fault of the entry once, with all the hosts that share it.
func (e entryLinter) checkSchema(advise func(Fault) (diag.Rule, string, []diag.Edit)) {
	var faults []Fault
	var hosts []host.Set
	for _, h := range host.All {
		for _, fault := range e.faults(h) {
			i := slices.IndexFunc(faults, func(f Fault) bool { return f.At.Index == fault.At.Index && f.Message == fault.Message })
			if i < 0 {
				i = len(faults)
				faults = append(faults, fault)
				hosts = append(hosts, nil)
			}
			hosts[i] = hosts[i].Union(host.Set{h})
		}
	}
	for i, fault := range faults {
		rule, hint, fix := advise(fault)
		e.refuse(e.problem(rule, hosts[i], fault.At, fault.Message, hint, fix...))
	}
}

func (e entryLinter) faults(h host.Host) []Fault {
	if e.Name == protoName && (h != host.Legacy || e.Project) {
		return nil
	}
	if e.Project {
		return e.ProjectFaults()
	}
	_, faults := e.Judge(h, e.Lookup)
	return faults
}

// ProjectFaults returns what keeps an entry of a project's file from being synced. Sync takes what
// the CLI takes, and also a URL with references, because the proxy resolves those at the start.
func (e Entry) ProjectFaults() []Fault {
	_, faults := e.Judge(host.CLI, nil)
	return slices.DeleteFunc(faults, func(fault Fault) bool {
		hasReference := strings.Contains(fault.At.Str, "${env:") || strings.Contains(fault.At.Str, "${secret:")
		return fault.Field == "url" && hasReference
	})
}

// advise returns a fault's rule, its next step, and the repair if the meaning is certain.
func (e entryLinter) advise(fault Fault) (rule diag.Rule, hint string, fix []diag.Edit) {
	switch fault.Field {
	case "":
		if fix := e.hoistPastedServers(); fix != nil {
			return ruleInvalidEntry, "move its servers up: a whole snippet was pasted here", fix
		}
		return ruleInvalidEntry, `give it a "command" or a "url", or take it out with: ` + e.command("remove"), nil
	case "transport":
		return ruleNested, `move the fields of "transport" up into the entry`, e.flatten()
	case "type", "transportType":
		hint, fix = e.adviseOnTransport(fault)
		return ruleInvalidTransport, hint, fix
	}
	hint, fix = e.adviseOnField(fault)
	return ruleInvalidField, hint, fix
}

func (e entryLinter) adviseOnTransport(fault Fault) (hint string, fix []diag.Edit) {
	const choices = `write "type": "stdio" with a "command", or "streamableHttp" or "sse" with a "url"`
	value := fault.At
	transport, known := ParseTransport(value.Str)
	switch {
	case value.Index == e.holder.Index && e.fits(Stdio) && !e.fits(SSE):
		return `add "type": "stdio"`, e.addType(Stdio)
	case value.Type == gjson.Null:
		return "remove the field", cut(parentOf(e.Value, value), value)
	case fault.Field == "transportType":
		return choices, e.retireTransportType()
	case known && e.fits(transport) && value.Str != string(transport):
		return "write " + Raw(transport), replace(value, Raw(transport))
	}
	return choices, nil
}

// fits reports whether the entry has the field that a transport needs.
func (e entryLinter) fits(transport Transport) bool {
	if transport == Stdio {
		return lastValue(e.launch, "command").Exists()
	}
	return lastValue(e.launch, "url").Exists()
}

// retireTransportType turns "transportType" into "type", or removes it where "type" overrides it.
func (e entryLinter) retireTransportType() []diag.Edit {
	value := lastValue(e.fields, "transportType")
	transport, known := ParseTransport(value.Str)
	if declared := lastValue(e.launch, "type"); declared.Exists() {
		if _, overrides := ParseTransport(declared.Str); overrides {
			return cut(e.Value, value)
		}
		return nil
	}
	// With both a command and a url, the hosts disagree on which one counts.
	if !known || !e.fits(transport) || e.fits(Stdio) && e.fits(SSE) || e.nested() {
		return nil
	}
	return append(replace(memberOf(e.fields, value).Key, `"type"`), replace(value, Raw(transport))...)
}

func (e entryLinter) adviseOnField(fault Fault) (hint string, fix []diag.Edit) {
	value := fault.At
	field, _, isItem := strings.Cut(fault.Field, ".")
	parent := parentOf(e.Value, value)
	switch {
	case fault.Missing:
		return "add the field", nil
	case value.Type == gjson.Null && !e.canCut(field, parent, value):
		return "put the missing value here", nil
	case value.Type == gjson.Null,
		value.Raw == `""` && (field == "cwd" || field == "clientSecret"),
		value.Type == gjson.False && !isItem && (field == "oauth" || field == "autoApprove"):
		return "remove it", cut(parent, value)
	case field == "autoApprove":
		return "list the tools by name, or let this do it: " + e.command("approve"), nil
	case isItem && value.Type != gjson.JSON:
		return "put it in double quotes", replace(value, `"`+value.Raw+`"`)
	case isItem:
		return "write it as one string", nil
	}
	return e.adviseOnValue(field, value)
}

// canCut reports whether a null can go without leaving a gap.
func (e entryLinter) canCut(field string, parent, value gjson.Result) bool {
	switch field {
	case "command":
		return lastValue(e.launch, "url").Type == gjson.String
	case "url":
		return lastValue(e.launch, "command").Type == gjson.String
	case "clientId":
		return false
	case "args":
		// After an option, the next argument would become its value.
		items := Items(parent)
		i := slices.IndexFunc(items, func(item gjson.Result) bool { return item.Index == value.Index })
		return i <= 0 || !strings.HasPrefix(items[i-1].Str, "--") || strings.Contains(items[i-1].Str, "=")
	}
	return true
}

func (e entryLinter) adviseOnValue(field string, value gjson.Result) (hint string, fix []diag.Edit) {
	switch field {
	case "disabled", "remoteConfigured":
		if word := strings.ToLower(value.Str); word == "true" || word == "false" {
			fix = replace(value, word)
		}
		return "write true or false, without quotes", fix
	case "timeout":
		return secondsHint(), unquoteSeconds(value)
	case "command":
		items := Items(value)
		if items != nil && !slices.ContainsFunc(items, func(item gjson.Result) bool { return item.Type != gjson.String }) &&
			parentOf(e.Value, value).Index == e.holder.Index {
			fix = e.splitCommand(value, readList(value))
		}
		return `name the program in "command", and list its arguments in "args"`, fix
	case "args":
		if value.Str != "" && !strings.ContainsAny(value.Str, " \t,[") {
			fix = replace(value, "["+value.Raw+"]")
		}
		return `write a list with one string for each argument: ["-y", "package"]`, fix
	case "env", "headers":
		if value.IsArray() && Items(value) == nil {
			fix = replace(value, "{}")
		}
		return `write an object of strings: {"NAME": "value"}`, fix
	case "url":
		if strings.Contains(value.Str, "${") {
			return "write the scheme and the host out: the CLI expands no variable, and the extensions only ${env:NAME} that is set", nil
		}
		return "write the whole address, such as https://example.com/mcp", nil
	}
	return "correct the value, or remove the field", nil
}

func secondsHint() string {
	return fmt.Sprintf("write a number of seconds from %d to %d, such as %d", host.MinTimeout, host.MaxTimeout, host.DefaultTimeout)
}

// unquoteSeconds turns "30" into 30.
func unquoteSeconds(value gjson.Result) []diag.Edit {
	seconds := gjson.Parse(value.Str)
	isInRange := seconds.Num >= host.MinTimeout && seconds.Num <= host.MaxTimeout
	if gjson.Valid(value.Str) && isInRange {
		return replace(value, seconds.Raw)
	}
	return nil
}

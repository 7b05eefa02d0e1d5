package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/launcher"
	"clinectl/internal/lazy"
	"clinectl/internal/redact"
)

// launchValue is one string that says how to start or dial a server.
type launchValue struct {
	gjson.Result
	field string // "args"
	name  string // of the variable or header, or the option before an argument
	index int    // of an argument
}

// String names the value for a message, without repeating it.
func (v launchValue) String() string {
	switch v.field {
	case "args":
		return fmt.Sprintf("argument %d", v.index+1)
	case "env", "headers":
		return fmt.Sprintf("%q in %q", v.name, v.field)
	}
	return fmt.Sprintf("%q", v.field)
}

// values returns the strings of the fields that count for the entry's type.
func (e entryLinter) values() []launchValue {
	if e.server.Type == Stdio {
		return e.valuesOf("command", "args", "cwd", "env")
	}
	return e.valuesOf("url", "headers")
}

func (e entryLinter) valuesOf(fields ...string) []launchValue {
	var values []launchValue
	for _, field := range fields {
		value := lastValue(e.launch, field)
		values = append(values, launchValue{Result: value, field: field})
		var before []string
		for i, item := range Items(value) {
			name := redact.ArgName(before, item.Str)
			values = append(values, launchValue{Result: item, field: field, name: name, index: i})
			before = append(before, item.Str)
		}
		for _, member := range Distinct(Members(value)) {
			values = append(values, launchValue{Result: member.Value, field: field, name: member.Key.Str})
		}
	}
	return slices.DeleteFunc(values, func(v launchValue) bool { return v.Str == "" })
}

func (e entryLinter) checkValues() {
	inShell := e.runsShell()
	for _, value := range e.values() {
		e.checkBackslashes(value)
		if isPlaceholder(value) {
			e.warn(rulePlaceholder, host.All, value.Result,
				fmt.Sprintf("%s looks like a placeholder, and Cline passes it on as it is", value), "put the real value in its place")
			continue
		}
		expanded := inShell && value.field == "args"
		if strings.ContainsAny(value.Str, "$%") {
			e.checkReferences(value, expanded)
		}
		if text := value.Str; !expanded && value.field != "headers" && value.field != "url" &&
			(text == "~" || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, `~\`) || strings.Contains(text, "=~/")) {
			problem := e.problem(ruleUnexpanded, host.All, value.Result, value.String()+" has a ~, which no host expands", e.pathHint())
			problem.entryFix = diag.FixHomePath
			e.report(problem)
		}
	}
}

func (e entryLinter) pathHint() string {
	if e.Project {
		return "write a path below ${workspaceFolder}, or ${env:HOME} for the home folder"
	}
	return "write the absolute path"
}

func isPlaceholder(value launchValue) bool {
	text := value.Str
	if lower := strings.ToLower(text); strings.Contains(lower, "path/to/") || strings.Contains(lower, `path\to\`) {
		return true
	}
	if value.field == "url" || IsHTTP(text) {
		return slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool {
			return strings.ContainsRune("/?&=:@.", r)
		}), redact.IsPlaceholder)
	}
	if _, assigned, found := strings.Cut(text, "="); found && value.field == "args" {
		text = assigned
	}
	// A package or a program may well be called "paste-mcp" or "start-here".
	bareWord := (value.field == "command" || value.field == "args") && value.Str == text && !redact.IsSecretName(value.name) &&
		text == strings.ToLower(text) && !strings.Contains(text, "your") && !strings.HasPrefix(text, "<")
	return !bareWord && redact.IsPlaceholder(text)
}

// A bare $NAME counts only as a word of its own: passwords hold dollar signs too.
var references = lazy.Pattern(`\$\{[A-Za-z_][^{}]*\}|(?:^|[\s:=])\$[A-Z_]{2}[A-Z0-9_]*(?:$|[\s:/])|%[A-Z_]{4,}%`)

// checkReferences reports the first variable in value of each kind that some host leaves as it is.
func (e entryLinter) checkReferences(value launchValue, inShell bool) {
	var reported []string
	judged, literal := e.launcherReads(value)
	for _, match := range references().FindAllString(value.Str, -1) {
		reference := strings.Trim(match, " \t\r\n:=/")
		kind, name, prefixed := strings.Cut(strings.Trim(reference, "${}%"), ":")
		if !prefixed || strings.HasPrefix(name, "-") { // ${NAME:-default}
			name = kind
			kind = ""
		}
		_, ownVariable := e.server.Env[name]
		byShell := inShell || e.line.ViaCmd && value.field == "args" && reference[0] == '%'
		byServer := ownVariable && value.field == "args" && !literal
		handled := kind == "" && name != "workspaceFolder" && (byShell || byServer || judged)
		if !handled && !slices.Contains(reported, kind) && len(reported) < 3 &&
			e.checkReference(value, reference, kind, strings.TrimSpace(name)) {
			reported = append(reported, kind)
		}
	}
}

// launcherReads reports whether the launcher's own check has judged the $NAME in an argument, and whether
// the program that gets it is known to take it literally. Of any other server, it is assumed to fill in its own variables.
func (e entryLinter) launcherReads(value launchValue) (judged, literal bool) {
	if value.field != "args" {
		return false, false
	}
	for _, option := range e.line.Options {
		if option.Value.Arg == value.index && option.Value.Text != "" {
			_, judged = e.meantToPass(option)
			return judged && e.line.Engine, true
		}
	}
	bridge, bridged := e.line.Bridge()
	return slices.ContainsFunc(bridge.Headers, func(header launcher.Word) bool { return header.Arg == value.index }), bridged
}

// checkReference reports a reference, if a host leaves it as it is, and says whether it did.
func (e entryLinter) checkReference(value launchValue, reference, kind, name string) bool {
	shown, _, hasDefault := strings.Cut(reference, ":-") // the default may be a credential
	if hasDefault {
		shown += ":-…}"
	}
	resolved := e.Project || e.Proxied
	subject := fmt.Sprintf("%s refers to %s, ", value, shown)
	warn := func(hosts host.Set, why, hint string, fix ...diag.Edit) bool {
		e.warn(ruleUnexpanded, hosts, value.Result, subject+why, hint, fix...)
		return true
	}
	offerWrap := func(hosts host.Set, why string) bool {
		problem := e.problem(ruleUnexpanded, hosts, value.Result, subject+why, "let clinectl resolve it on every host: "+e.command("wrap"))
		problem.entryFix = diag.FixByProxy
		e.report(problem)
		return true
	}
	switch {
	case kind == "env" && e.isUnset(name) && !e.Project:
		why := "which is not set here"
		if !resolved {
			why += "; only the extensions expand it, and only if the editor has it"
		}
		return warn(host.All, why,
			fmt.Sprintf("set %s where Cline starts, or use a stored secret: %s", name, diag.Shell("clinectl", "secret", "set", name)))
	case kind == "env":
		return !resolved && offerWrap(host.All.Without(host.ExpandsEnv), "which the extensions expand but the CLI passes on as written")
	case kind == "secret":
		return !resolved && offerWrap(host.All, "which only clinectl's proxy resolves")
	case reference == "${workspaceFolder}":
		return !e.Project && warn(host.All, "which no host expands",
			"write the absolute path, or move the server to .cline/mcp.json and run: clinectl mcp sync")
	case kind == "" && ClientVariableOf(name) != NoClientVariable:
		return warn(host.All, "which another client fills in by itself, and Cline does not",
			"write the path that it stands for")
	case kind != "" || name != strings.ToUpper(name):
		return warn(host.All, "which no host expands", "write the value, ${env:NAME} or ${secret:NAME}")
	}
	var fix []diag.Edit
	if at := strings.Index(value.Raw, "${"+name+"}"); at >= 0 {
		at += value.Index + len("${")
		fix = []diag.Edit{{Start: at - 1, End: at, New: "{env:"}}
	}
	return warn(host.All, "which no host expands", fmt.Sprintf("write ${env:%s}, which the extensions and clinectl's proxy expand", name),
		fix...)
}

func (l *linter) isUnset(variable string) bool {
	if l.Lookup == nil {
		return false
	}
	_, set := l.Lookup(variable)
	return !set
}

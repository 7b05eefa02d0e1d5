package live

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/detect"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

var (
	ruleBlocked = diag.Rule{
		ID: "settings-blocked", Severity: diag.SeverityWarning,
		Summary: "One bad entry, or a syntax error, keeps every server of a file from loading",
		Explanation: "A host that finds one entry it cannot read, even a disabled one, loads no server from that file. " +
			"The mcp commands say so in passing; `clinectl doctor --fix` repairs most such entries, " +
			"and `clinectl mcp remove` works on them. " +
			"`mcp add` exits 1 when the server that it saved loads on no host for this reason.",
	}
	ruleUnseen = diag.Rule{
		ID: "machine-change-unseen", Severity: diag.SeverityWarning,
		Summary: "An installed host reads another file than the one that changed",
		Explanation: "CLINE_MCP_SETTINGS_PATH, CLINE_DATA_DIR and CLINE_DIR make Cline read one file alone. Legacy ignores them all, " +
			"and the extension takes only the folder from the first. Unset the variable, or repeat the command with --target. " +
			"The same goes for a legacy extension that has not yet created its own file.",
	}
	ruleSavedVariable = diag.Rule{
		ID: "machine-saved-variable", Severity: diag.SeverityWarning, Fixable: true,
		Summary: "A variable's value was saved into a wrapped entry",
		Explanation: "Whenever a server is toggled, the legacy extension writes the value of each `${env:NAME}` into its file. " +
			"The fix puts the reference back. If the value was a credential and others have read the file, replace it.",
	}
)

// Rules returns the rules of this package.
func Rules() []diag.Rule { return []diag.Rule{ruleBlocked, ruleUnseen, ruleSavedVariable} }

// SavedVariables reports a wrapped entry that holds the values of the variables it should only refer to.
func SavedVariables(path string, outer config.Server) []diag.Finding {
	names := wrap.SavedVariables(outer)
	if len(names) == 0 || !wrap.IsWrapped(outer) {
		return nil
	}
	message := fmt.Sprintf("server %q: the value of %s was saved into this file in the clear",
		outer.Name, strings.Join(names, ", "))
	const hint = "put the reference back with: clinectl doctor --fix"
	finding := ruleSavedVariable.Finding(host.SavesExpandedEnv.Names(), message, hint)
	finding.Path = path
	finding.Server = outer.Name
	return []diag.Finding{finding}
}

// Blocked names each entry that makes a host refuse a whole file.
func (files Files) Blocked(lookup config.Lookup) []diag.Finding {
	var findings []diag.Finding
	for _, file := range files.Global() {
		refusing := map[string]host.Set{}
		causes := map[string]config.Fault{}
		for _, h := range file.Hosts {
			// Going backwards leaves the first fault of each entry as its cause.
			for _, fault := range slices.Backward(file.Doc.Judge(h, lookup).Faults) {
				refusing[fault.Server] = refusing[fault.Server].Union(host.Set{h})
				causes[fault.Server] = fault
			}
		}
		if len(causes) == 0 || !file.Doc.Servers.Exists() {
			continue
		}
		lines := diag.NewLines(file.Data)
		for _, name := range slices.Sorted(maps.Keys(causes)) {
			message := fmt.Sprintf("no server in this file loads on %s, because of the entry %q: %s",
				refusing[name], name, causes[name].Message)
			hint := fmt.Sprintf("repair it with: clinectl lint --fix %s, or drop it with: clinectl mcp remove %s",
				diag.Shell(file.Path), diag.Shell(name))
			finding := ruleBlocked.Finding(refusing[name].Names(), message, hint)
			finding.Path = file.Path
			finding.Server = name
			finding.Line, finding.Column = lines.Position(causes[name].At.Index)
			findings = append(findings, finding)
		}
	}
	return findings
}

// IsBlocked reports whether a finding is one of Blocked's.
func IsBlocked(finding diag.Finding) bool { return finding.Rule == ruleBlocked.ID }

// Loading returns the hosts that load the file, given the findings of Blocked.
func (file File) Loading(findings []diag.Finding) host.Set {
	var refusing host.Set
	for _, finding := range findings {
		if IsBlocked(finding) && finding.Path == file.Path {
			refusing = refusing.Union(host.Named(finding.Hosts))
		}
	}
	return file.Hosts.Without(refusing)
}

// LoadReadable is Load for a command that only reads. A file that cannot be loaded becomes a
// finding. It is an error too only if no existing file could be loaded.
func LoadReadable(env platform.Env, selected []platform.SettingsFile) (files Files, findings []diag.Finding, err error) {
	for i, file := range selected {
		loaded, loadErr := Load(env, selected[i:i+1])
		files = append(files, loaded...)
		if loadErr != nil {
			findings = append(findings, Unreadable(file.Hosts, loadErr))
			err = cmp.Or(err, loadErr)
		}
	}
	if slices.ContainsFunc(files, func(file File) bool { return file.Exists }) {
		err = nil
	}
	return files.applyPrecedence(), findings, err
}

// Unreadable turns the error for a whole file into a finding.
func Unreadable(hosts host.Set, err error) diag.Finding {
	hint := ""
	if explained, ok := errors.AsType[*diag.Error](err); ok {
		hint = explained.Hint
	}
	return ruleBlocked.Finding(hosts.Names(), err.Error(), hint)
}

// Unseen names each installed host that will not see a change. Either its own file does not exist
// yet, or a variable has moved the shared file and the host does not follow that variable.
func Unseen(env platform.Env) []diag.Finding {
	var findings []diag.Finding
	known := env.SettingsFiles()
	shared := known[0]
	if shared.Override == "" {
		for _, file := range detect.AwaitedFiles(env, detect.Installed(env)) {
			findings = append(findings, unseenFinding(file, "once it exists"))
		}
		return findings
	}
	installed := targetsWithExtension(env)
	for _, file := range known[1:] {
		isInUse := file.Exists || installed[file.Target]
		if isInUse && !platform.SameFile(file.Path, shared.Path) {
			findings = append(findings, unseenFinding(file, "whatever "+shared.Override+" names"))
		}
	}
	return findings
}

// targetsWithExtension returns the target of each editor that has Cline installed. If there is
// one, it returns the extension's own target too.
func targetsWithExtension(env platform.Env) map[string]bool {
	targets := map[string]bool{}
	for _, editor := range env.Editors() {
		if editor.HasCline() {
			targets[editor.Target] = true
			targets[platform.ExtensionTarget] = true
		}
	}
	return targets
}

// unseenFinding says that a host reads this file instead. The condition follows "reads this file".
func unseenFinding(file platform.SettingsFile, condition string) diag.Finding {
	reader := "the extension"
	if file.Hosts.Has(host.Legacy) {
		reader = "the legacy extension in " + file.Target
	}
	message := fmt.Sprintf("%s reads this file %s, and will not see the change", reader, condition)
	hint := "to reach it, repeat the command with --target " + file.Target
	finding := ruleUnseen.Finding(file.Hosts.Names(), message, hint)
	finding.Path = file.Path
	return finding
}

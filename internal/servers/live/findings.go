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
func SavedVariables(path string, outer config.Server) (findings []diag.Finding) {
	if names := wrap.SavedVariables(outer); len(names) > 0 && wrap.IsWrapped(outer) {
		message := fmt.Sprintf("server %q: the value of %s was saved into this file in the clear", outer.Name, strings.Join(names, ", "))
		finding := ruleSavedVariable.Finding(host.SavesExpandedEnv.Names(), message, "put the reference back with: clinectl doctor --fix")
		finding.Path = path
		finding.Server = outer.Name
		findings = append(findings, finding)
	}
	return findings
}

// Blocked names each entry that makes a host refuse a whole file.
func (files Files) Blocked(lookup config.Lookup) []diag.Finding {
	var findings []diag.Finding
	for _, file := range files.Global() {
		refusing := map[string]host.Set{}
		causes := map[string]config.Fault{}
		for _, h := range file.Hosts {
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
			finding := ruleBlocked.Finding(refusing[name].Names(),
				fmt.Sprintf("no server in this file loads on %s, because of the entry %q: %s", refusing[name], name, causes[name].Message),
				fmt.Sprintf("repair it with: clinectl lint --fix %s, or drop it with: clinectl mcp remove %s",
					diag.Shell(file.Path), diag.Shell(name)))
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
	return host.Where(func(h host.Host) bool {
		return file.Hosts.Has(h) && !slices.ContainsFunc(findings, func(f diag.Finding) bool {
			return IsBlocked(f) && f.Path == file.Path && slices.Contains(f.Hosts, string(h))
		})
	})
}

// LoadReadable is Load for a command that only reads: a file that fails is a finding, unless all do.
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
	return files.masked(), findings, err
}

// Unreadable turns the error for a whole file into a finding.
func Unreadable(hosts host.Set, err error) diag.Finding {
	hint := ""
	if explained, ok := errors.AsType[*diag.Error](err); ok {
		hint = explained.Hint
	}
	return ruleBlocked.Finding(hosts.Names(), err.Error(), hint)
}

// Unseen names each installed host that will not see a change: its file is not there yet, or a variable moves the shared one.
func Unseen(env platform.Env) []diag.Finding {
	var findings []diag.Finding
	unseen := func(file platform.SettingsFile, why string) {
		reader := "the legacy extension in " + file.Target
		if !file.Hosts.Has(host.Legacy) {
			reader = "the extension"
		}
		finding := ruleUnseen.Finding(file.Hosts.Names(), fmt.Sprintf("%s reads this file%s, and will not see the change", reader, why),
			"to reach it, repeat the command with --target "+file.Target)
		finding.Path = file.Path
		findings = append(findings, finding)
	}
	known := env.SettingsFiles()
	override := known[0].Override
	if override == "" {
		for _, file := range detect.AwaitedFiles(env, detect.Installed(env)) {
			unseen(file, " once it exists")
		}
		return findings
	}
	bundles := map[string]bool{}
	for _, editor := range env.Editors() {
		bundles[editor.Target] = editor.HasCline()
		bundles[platform.ExtensionTarget] = bundles[platform.ExtensionTarget] || bundles[editor.Target]
	}
	for _, file := range known[1:] {
		if (file.Exists || bundles[file.Target]) && !platform.SameFile(file.Path, known[0].Path) {
			unseen(file, " whatever "+override+" names")
		}
	}
	return findings
}

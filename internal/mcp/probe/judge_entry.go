package probe

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// judgeEntry warns of what a run from this shell cannot show.
func (j *judgement) judgeEntry() {
	if j.lenient {
		return
	}
	if note := j.unexpanded(); note != "" {
		finding := ruleUnexpanded.Finding(nil, "the server starts, but "+note,
			"write the value itself, or for a credential "+j.set("--secret NAME"))
		isUnset := func(name string) bool { return j.env.Get(name) == "" }
		if j.cliAlone() && !slices.ContainsFunc(wrap.EnvNames(j.Server), isUnset) {
			finding = j.offerProxy(finding, "expand it")
		}
		j.warn(host.All, finding)
	}
	j.judgeFolder()
	if finding, altered := ShellFinding(j.env, j.Server); altered {
		j.fail(host.StartsThroughCmd, finding)
	}
	// For a server that is being added, add warns of this itself and offers the repair.
	if j.saved {
		for _, finding := range ManagedFindings(j.env, wrap.Inner(j.Server), j.standing) {
			j.result.report(finding)
		}
	}
}

// judgeFolder warns of a server that found its files only because of where this run started it.
func (j *judgement) judgeFolder() {
	inner := wrap.Inner(j.Server)
	inside := j.environment()
	// Beside an editor's failed run, that failure says it all.
	if inner.Type != config.Stdio || filepath.IsAbs(inner.Cwd) || j.err != nil || j.contrasted {
		return
	}
	if wrap.IsWrapped(j.Server) {
		inside.Dir = inside.Abs(inner.Cwd)
	}
	words := append([]string{inner.Command}, inner.Args...)
	i := slices.IndexFunc(words, func(word string) bool {
		isPath := word != "" && (filepath.Base(word) != word || looksLikeFile(word))
		return isPath && !filepath.IsAbs(word) && platform.Exists(inside.Abs(word))
	})
	if i < 0 && inner.Cwd == "" {
		return
	}
	relative := inner.Cwd
	if i >= 0 {
		relative = words[i]
	}
	message := fmt.Sprintf(
		"%q is a relative path, found from %s; a server starts wherever the editor, the CLI or "+
			"the CLI's hub was started",
		j.quote(relative), j.env.Short(inside.Dir))
	hint := j.set("--cwd " + diag.Shell(inside.Dir))
	finding := ruleRelativePath.Finding(nil, message, hint)
	finding.Severity = diag.SeverityWarning
	j.warn(host.All, finding)
}

// ShellFinding reports a command line that the CLI's shell on Windows would not pass on as it is. A
// run here quotes as the editors do.
func ShellFinding(env platform.Env, outer config.Server) (diag.Finding, bool) {
	word, altered := outer.AlteredByCmd(env.OS)
	if !altered {
		return diag.Finding{}, false
	}
	const problem = "on Windows the CLI starts the command through cmd.exe with nothing quoted, " +
		"which alters %.200q"
	message := fmt.Sprintf(problem, outer.Credentials().Text(word))
	finding := ruleWindowsShell.Finding(host.StartsThroughCmd.Names(), message, "")
	wrapping := diag.Shell("clinectl", "mcp", "wrap", outer.Name)
	if wrap.IsWrapped(outer) {
		finding.Hint = "move clinectl to a folder without spaces, then run: " + wrapping
		return finding, true
	}
	finding.Hint = "have the proxy start it: " + wrapping
	return finding.WithEntryFix(diag.FixByProxy), true
}

// unexpanded describes the references that reach the server as they are written, if there are any.
func (o *observation) unexpanded() string {
	var references []string
	proxied := wrap.IsWrapped(o.Server)
	for _, name := range wrap.EnvNames(o.Server) {
		if _, set := o.env.Lookup(name); !set || !proxied {
			references = append(references, "${env:"+name+"}")
		}
	}
	if len(references) == 0 {
		return ""
	}
	why := "the variable is not set"
	if o.cliAlone() && !proxied && !o.lenient {
		why = "the CLI expands no variables"
	}
	return fmt.Sprintf("it gets %s as written, because %s", strings.Join(references, " and "), why)
}

package probe

import (
	"fmt"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/wrap"
	"clinectl/platform"
)

// judgeEntry warns of what a run from this shell cannot show.
func (j *judgement) judgeEntry() {
	if j.lenient {
		return
	}
	if note := j.unexpanded(); note != "" {
		j.warn(host.All, ruleUnexpanded.Finding(nil, "the server starts, but "+note, "write the value itself, or for a credential "+j.set("--secret NAME")))
	}
	if arg, split := splitByShell(j.env, j.Server); split {
		j.warn(host.StartsThroughCmd, ruleWindowsShell.Finding(nil,
			fmt.Sprintf("on Windows the CLI starts the command through cmd.exe with nothing quoted, which takes %q apart", j.quote(arg)), "avoid spaces and & | < > ^ in it"))
	}
	// For a server that is being added, add warns of this itself and offers the cure.
	if j.saved {
		for _, finding := range ManagedFindings(j.env, wrap.Inner(j.Server), j.standing) {
			j.result.report(finding)
		}
	}
}

// splitByShell returns a word that the CLI's shell would not pass on whole. A run here quotes as the editors do.
func splitByShell(env platform.Env, server config.Server) (word string, split bool) {
	for _, word := range append([]string{server.Command}, server.Args...) {
		if env.OS == "windows" && strings.ContainsAny(word, " &|<>^") && !strings.HasPrefix(word, `"`) {
			return word, true
		}
	}
	return "", false
}

// ManagedFindings warns if the server's command is found only through a version manager's PATH. It starts nothing.
func ManagedFindings(env platform.Env, server config.Server, hosts host.Set) []diag.Finding {
	editors := hosts.Intersect(host.RunsInEditor)
	if server.Type != config.Stdio || server.Env["PATH"] != "" || len(editors) == 0 {
		return nil
	}
	program, managed := env.FindManaged(server.Command)
	if !managed {
		return nil
	}
	return []diag.Finding{ruleManagedPath.Finding(editors.Names(),
		fmt.Sprintf("%s is on your PATH only through %s, so an editor started from the desktop may not find it", server.Command, program.Manager),
		fmt.Sprintf("record %s and the PATH that it needs with: clinectl mcp set %s --pin-path", env.Short(program.Path), diag.Shell(server.Name)),
	).WithCure(diag.CurePinPath)}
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

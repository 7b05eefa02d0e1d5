package importer

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// addProjects reads what Claude Code keeps for each project.
func (r *reader) addProjects(l *layout, projects gjson.Result) {
	root, _ := r.env.ProjectRoot()
	var elsewhere []rawEntry
	for _, project := range config.Members(projects) {
		folder := project.Key.Str
		isHere := platform.SameFile(folder, root) || platform.SameFile(folder, r.env.Dir)
		off := slices.Concat(
			texts(field(project.Value, "disabledMcpServers")),
			texts(field(project.Value, "disabledMcpjsonServers")),
		)
		if isHere {
			l.switches = append(l.switches, among(off))
		}
		for _, found := range entriesOf(field(project.Value, config.ServersKey)) {
			l.client = claudeCode
			found.folder = folder
			found.outranks = isHere
			if isHere {
				l.entries = append(l.entries, found)
				continue
			}
			found.isOff = slices.Contains(off, found.name)
			elsewhere = append(elsewhere, found)
		}
	}
	hasOtherServers := len(l.entries)+len(r.result.Servers) > 0
	if r.thisProjectOnly && hasOtherServers {
		r.reportOtherProjects(elsewhere)
		return
	}
	l.entries = append(l.entries, elsewhere...)
}

func (r *reader) reportOtherProjects(entries []rawEntry) {
	for _, found := range entries {
		message := fmt.Sprintf("%q is not imported: it belongs to the project %s", found.name, found.folder)
		command := diag.Shell("clinectl", "-C", found.folder, "mcp", "import", claudeCode.Name)
		finding := ruleSkipped.Finding(nil, message, "import it with: "+command)
		finding.Path = r.path
		finding.Server = found.name
		finding.Severity = diag.SeverityNote
		r.result.Findings = append(r.result.Findings, finding)
	}
}

func among(names []string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}

// noteProject records the project for which a client keeps a server, if it keeps it for one alone.
func (e *entry) noteProject(name string) {
	folder := e.folder
	if folder == "" && e.isOfProject {
		folder, _ = e.env.ProjectRoot()
	}
	if folder == "" {
		return
	}
	if e.result.Projects == nil {
		e.result.Projects = map[string]string{}
	}
	e.result.Projects[name] = folder
}

// isProjectFile reports whether some client reads this file for the present project alone.
func isProjectFile(env platform.Env, path string) bool {
	root, inProject := env.ProjectRoot()
	if !inProject || path == "" {
		return false
	}
	return slices.ContainsFunc(otherClients, func(client Client) bool {
		return slices.ContainsFunc(client.projectFiles(), func(name string) bool {
			return platform.SameFile(env.Join(root, name), path)
		})
	})
}

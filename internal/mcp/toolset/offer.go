package toolset

import (
	"slices"
	"strings"

	"clinectl/internal/addons/hooks"
	"clinectl/internal/cline/host"
	"clinectl/internal/cline/provider"
	"clinectl/internal/cline/switches"
	"clinectl/internal/cline/tasks"
	"clinectl/internal/mcp/wrap"
	"clinectl/platform"
)

// Offer decides which of one server's tools the model gets, and in what form.
type Offer struct {
	Options  wrap.Options // the person's options, merged with the team's
	Approved []string     // the entry's autoApprove

	// KeepsObjects is true for Gemini, which cannot fill an object that has lost its properties.
	KeepsObjects bool

	// The other fields matter only for an index. Cline then sees every call as call_tool, so it
	// cannot apply its own rules to the real tool.
	Server   string   // the entry's name, or "" if that is not known
	Disabled []string // Cline's disabledTools
	Hook     string   // the path of a PreToolUse hook, or "" if none was found
}

// NewOffer returns the offer of an entry, under the rules that Cline has on this machine now.
func NewOffer(env platform.Env, spec wrap.Spec) Offer {
	offer := Offer{
		Options:  spec.Options.Effective(),
		Approved: spec.Server.AutoApprove,
		Server:   spec.Server.Name,
	}
	if offer.Options.Tools == wrap.Index {
		offer.Disabled = switches.Read(env).DisabledTools
		offer.Hook = findHook(env)
	}
	if offer.Options.Tools == wrap.Brief || offer.Hook != "" {
		offer.KeepsObjects = slices.Contains(provider.InUse(env), provider.Gemini)
	}
	return offer
}

// findHook returns the path of a PreToolUse hook that may guard a task's calls, or "".
// Cline does not tell a server its project, so the projects of the latest tasks count too.
func findHook(env platform.Env) string {
	projects := tasks.RecentProjects(env.SessionsDir())
	projects = appendNew(projects, env.Dir)
	if root, inProject := env.ProjectRoot(); inProject {
		projects = appendNew(projects, root)
	}
	for _, project := range projects {
		if guards := hooks.Guards(env, project); len(guards) > 0 {
			return guards[0].Path
		}
	}
	return ""
}

// Of returns the definitions that the model gets for a server's tools.
func (o Offer) Of(tools List) List {
	offered := tools.Callable(o.Options)
	if index, isUsed := o.index(offered); isUsed {
		return index
	}
	for i, tool := range offered {
		offered[i] = o.inForm(tool)
	}
	return offered
}

// inForm returns a tool in the form that the options ask for: brief, trimmed or whole.
func (o Offer) inForm(tool Tool) Tool {
	form := o.Options.Tools
	switch {
	case form == wrap.Brief && !o.Options.Keeps(tool.Name()):
		return tool.brief(o.KeepsObjects)
	case form == wrap.Brief, form == wrap.Trim:
		return tool.trimmed().repaired()
	}
	return tool.repaired()
}

// Hides reports whether Cline would keep the tool from the model if it had its own name.
func (o Offer) Hides(tool Tool) bool {
	if tool.IsForApp() {
		return true
	}
	if o.Server != "" {
		modelName, _ := host.ToolName(o.Server, tool.Name())
		return slices.Contains(o.Disabled, modelName)
	}
	// Without the entry's name, a tool that is disabled for any server could be this one.
	return slices.ContainsFunc(o.Disabled, func(name string) bool {
		return strings.HasSuffix(name, "__"+tool.Name())
	})
}

// IsGuarded reports whether a hook has to see the calls of the tool under its own name.
func (o Offer) IsGuarded(tool Tool) bool { return o.Hook != "" && !tool.IsReadOnly() }

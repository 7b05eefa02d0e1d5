package servers

import (
	"cmp"
	"context"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/store"
)

// Plan is a request, worked out on the files as they are. Nothing has been started or written.
type Plan struct {
	Request
	Checked []Checked // filled in by Check
	Skipped []Checked // the servers that failed the check, and stay as they are

	files    live.Files
	switched []string       // the global servers that it switches for this project alone
	logins   []string       // the secrets to which it moves logins
	writes   []store.Change // of the scope's own files
	adds     bool           // a server is to become live, so a file that no host loads is a failure
	records  project.Records
	sync     *syncPlan // nil unless a project's servers become live

	request         Request       // as it was given, to plan again without a server that fails
	personal        []Edit        // the Personal edits, which Edits no longer holds
	awaitingConsent []string      // the servers that may not be started
	keptOptions     []keptOptions // of the servers that it replaces
	earlier         *Plan         // the one that it follows, if it comes from Then
	ofWholeFiles    bool          // it comes from PlanChanges or Then
}

// Plan works out what a request would change.
// It may ask whether clinectl is to set up scopes, since that decides where a server goes.
func (m Manager) Plan(ctx context.Context, request Request) (*Plan, error) {
	if request.Secrets == nil {
		request.Secrets = m.newSecretsIn(request.Scope)
	}
	usual := request
	local := request
	usual.Edits = slices.DeleteFunc(slices.Clone(request.Edits), func(edit Edit) bool { return edit.local })
	local.Edits = slices.DeleteFunc(slices.Clone(request.Edits), func(edit Edit) bool { return !edit.local })
	plan, err := m.planInScope(ctx, usual)
	if err != nil {
		return nil, err
	}
	if len(local.Edits) > 0 {
		local.Scope = Local
		localPlan, err := m.planInScope(ctx, local)
		if err != nil {
			return nil, err
		}
		plan = localPlan.after(plan)
	}
	plan.request = request
	m.keepOwnOptions(plan)
	return plan, m.planCredentials(ctx, plan)
}

// planInScope plans a request whose edits are all in its own scope.
func (m Manager) planInScope(ctx context.Context, request Request) (*Plan, error) {
	plan := m.newPlan(request)
	plan.Edits = nil
	for _, edit := range request.Edits {
		if edit.put != nil {
			server := withTimeout(*edit.put) // planning edits this copy, and not the caller's
			if err := server.Validate(); err != nil {
				return nil, diag.Usage("%w", err)
			}
			if request.Scope == Project && request.Credentials != LeaveCredentials {
				server = plan.withSecretsStored(ctx, server) // the project's file is for committing
			}
			edit.put = &server
		}
		if edit.personal {
			plan.personal = append(plan.personal, edit)
		} else {
			plan.Edits = append(plan.Edits, edit)
		}
	}
	if request.Scope != Project {
		return plan, m.planInLiveFiles(ctx, plan)
	}
	m.keepTeamOptions(plan)
	return plan, m.planInProject(ctx, plan)
}

// withTimeout spells the timeout out, which also lifts the CLI's short limit on a start.
func withTimeout(server config.Server) config.Server {
	server.Timeout = cmp.Or(server.Timeout, host.DefaultTimeout)
	return server
}

// after returns one plan that makes the changes of an earlier one, and then these.
// It sees the files that this plan sees, which must include those of the earlier one.
func (plan *Plan) after(earlier *Plan) *Plan {
	both := *plan
	both.Scope = earlier.Scope
	both.Edits = slices.Concat(earlier.Edits, plan.Edits)
	both.writes = slices.Concat(earlier.writes, plan.writes)
	both.personal = slices.Concat(earlier.personal, plan.personal)
	both.logins = slices.Concat(earlier.logins, plan.logins)
	return &both
}

func (m Manager) newPlan(request Request) *Plan {
	if request.Secrets == nil {
		request.Secrets = m.newSecretsIn(request.Scope)
	}
	return &Plan{Request: request, request: request}
}

// addPersonal adds edits that are made after all others, and never in the project's file.
func (plan *Plan) addPersonal(edits ...Edit) {
	plan.personal = slices.Concat(plan.personal, edits)
}

func (plan *Plan) allEdits() []Edit { return slices.Concat(plan.Edits, plan.personal) }

// changes returns all that the plan writes, as it stands now.
func (m Manager) changes(plan *Plan) []store.Change {
	changes := slices.Clone(plan.writes)
	if plan.sync != nil {
		changes = append(changes, plan.sync.changes(plan.files)...)
	}
	if personal := plan.personal; len(personal) > 0 {
		edit := func(file live.File, data []byte) ([]byte, error) {
			return Apply(m.Env, data, plan.forThisServer(file, data, personal)...)
		}
		changes = append(changes, plan.files.Edit(edit)...)
	}
	return slices.Concat(plan.savePanelChanges(changes), changes, m.derive(plan, changes))
}

// forThisServer drops the edits that would reach a stand-in, or in this file another project's server of the same name.
func (plan *Plan) forThisServer(file live.File, data []byte, edits []Edit) []Edit {
	doc, err := config.Parse(data)
	return slices.DeleteFunc(slices.Clone(edits), func(edit Edit) bool {
		if err != nil || edit.put != nil {
			return false
		}
		entry, _ := doc.Lookup(edit.Name)
		_, shown := file.Doc.Lookup(edit.Name)
		was, existed := file.Whole.Lookup(edit.Name)
		isHidden := existed && !shown && was.Value.Raw == entry.Value.Raw
		isElsewhere := plan.Scope == Local && !file.IsScope() || edit.onlyFor != nil && !file.Hosts.Overlaps(edit.onlyFor)
		return wrap.IsStandIn(entry) || isHidden || isElsewhere || plan.sync.passesOver(file, edit.Name)
	})
}

// foresee returns the settings files as the plan would leave them.
func (m Manager) foresee(plan *Plan) (live.Files, error) {
	results, err := store.Foresee(m.changes(plan)...)
	return plan.files.After(results), err
}

// Preview returns the diffs that committing the plan would make.
func (m Manager) Preview(plan *Plan) ([]store.Result, error) {
	results, err := m.Store.Preview(m.changes(plan)...)
	m.hideInDiffs(plan.Hidden, results)
	return results, err
}

// started returns, by name, what the check saw of each server that it started.
func (plan *Plan) started() map[string]*probe.Result {
	started := map[string]*probe.Result{}
	for _, checked := range plan.Checked {
		started[checked.Name] = checked.Probe
	}
	return started
}

// SkippedNames returns the servers that failed the check, and stay as they are.
func (plan *Plan) SkippedNames() []string {
	var names []string
	for _, skipped := range plan.Skipped {
		names = append(names, skipped.Name)
	}
	return names
}

package servers

import (
	"cmp"
	"context"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/store"
)

// Plan is a request, worked out on the files as they are. Nothing has been started or written.
type Plan struct {
	Request
	Checked []Checked // filled in by Check

	files      live.Files
	root       string         // the project whose scope file is among the files
	otherRoots []string       // the projects whose switches it edits too
	scopes     bool           // it puts something into a scope file
	switched   []string       // the global servers that it switches for this project alone
	logins     []string       // the secrets to which it moves logins
	writes     []store.Change // of the scope's own files
	toCheck    []string       // the entries that Cline would newly start
	adds       bool           // a server is to become live, so a file that no host loads is a failure
	records    project.Records
	sync       *syncPlan // nil unless a project's servers become live
}

// Plan works out what a request would change.
// It may ask whether clinectl is to set up scopes, since that decides where a server goes.
func (m Manager) Plan(ctx context.Context, request Request) (*Plan, error) {
	request.Edits = slices.Clone(request.Edits)
	for i, edit := range request.Edits {
		if edit.put == nil {
			continue
		}
		server := *edit.put
		server.Timeout = cmp.Or(server.Timeout, host.DefaultTimeout)
		if err := server.Validate(); err != nil {
			return nil, diag.Usage("%w", err)
		}
		request.Edits[i].put = &server
	}
	plan := m.newPlan(request)
	if request.Scope == Project {
		return plan, m.planInProject(ctx, plan)
	}
	return plan, m.planInLiveFiles(ctx, plan)
}

func (m Manager) newPlan(request Request) *Plan {
	if request.Secrets == nil {
		request.Secrets = m.NewSecrets()
	}
	return &Plan{Request: request}
}

// changes returns all that the plan writes, as it stands now.
func (m Manager) changes(plan *Plan) []store.Change {
	changes := slices.Clone(plan.writes)
	if plan.sync != nil {
		changes = append(changes, plan.sync.changes(plan.files)...)
	}
	if cures := plan.Cures; len(cures) > 0 {
		changes = append(changes, plan.files.Edit(func(file live.File, data []byte) ([]byte, error) {
			return Apply(m.Env, data, plan.forThisServer(file, data, cures)...)
		})...)
	}
	return append(changes, m.publication(plan)...)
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

// foresee returns the live files as the plan would leave them.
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

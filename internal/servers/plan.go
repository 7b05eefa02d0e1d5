package servers

import (
	"cmp"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/wrap"
	"clinectl/internal/store"
)

// Plan is a request, worked out on the files as they are. Nothing has been started or written.
type Plan struct {
	Request
	Checked []Checked // filled in by Check

	files   live.Files
	writes  []store.Change // of the scope's own files
	toCheck []string       // the entries that Cline would newly start
	adds    bool           // a server is to become live, so a file that no host loads is a failure
	records project.Records
	sync    *syncPlan // nil unless a project's servers become live
}

// Plan works out what a request would change.
func (r Road) Plan(request Request) (*Plan, error) {
	files, err := r.Files()
	if err != nil {
		return nil, err
	}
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
	plan := r.newPlan(request, files)
	if request.Scope == Project {
		return plan, r.planInProject(plan)
	}
	return plan, r.planInLiveFiles(plan)
}

func (r Road) newPlan(request Request, files live.Files) *Plan {
	if request.Secrets == nil {
		request.Secrets = r.NewSecrets()
	}
	return &Plan{Request: request, files: files}
}

func (r Road) planInLiveFiles(plan *Plan) error {
	if err := checkNames(plan.files, plan.Request); err != nil {
		return err
	}
	var taken []string // the names that pass to the person, whoever synced them
	for _, edit := range plan.Edits {
		var err error
		if edit.put != nil {
			*edit.put, err = wrap.Auto(r.Env, *edit.put)
		} else if edit.verify && !plan.NoVerify {
			err = r.MayStart()
		}
		if err != nil {
			return err
		}
		if edit.verify {
			plan.toCheck, plan.adds = append(plan.toCheck, edit.Name), plan.adds || edit.put != nil
		}
		if edit.remove || edit.put != nil && plan.IfTaken != Keep {
			taken = append(taken, edit.Name)
		}
	}
	records, err := project.ReadRecords(r.Env)
	if err != nil && len(taken) > 0 { // other edits only warn by the records
		return err
	}
	plan.records = records
	plan.writes = append(plan.files.Edit(func(file live.File, data []byte) ([]byte, error) {
		edits, err := editsFor(file, data, plan.Request)
		if err != nil {
			return nil, err
		}
		return Apply(r.Env, data, edits...)
	}), records.Disown(plan.files, taken...)...)
	return nil
}

// checkNames refuses to edit a server that is not there, and to give one a name that is taken.
func checkNames(files live.Files, request Request) error {
	for _, edit := range request.Edits {
		var err error
		switch {
		case edit.put == nil:
			err = files.CheckKnown(edit.Name)
		case request.IfTaken == Refuse:
			err = files.CheckFree(*edit.put)
		}
		if holders := files.Holding(edit.renameTo); err == nil && edit.renameTo != "" && len(holders) > 0 {
			err = nameTaken(edit.renameTo, holders[0].Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// editsFor looks at the names again, because these bytes may be newer than those that the plan saw.
func editsFor(file live.File, data []byte, request Request) (edits []Edit, err error) {
	if request.IfTaken == Replace || !slices.ContainsFunc(request.Edits, func(edit Edit) bool { return edit.put != nil }) {
		return request.Edits, nil
	}
	if file.Doc, err = config.Parse(data); err != nil {
		return nil, err
	}
	for _, edit := range request.Edits {
		if _, taken := file.Doc.Lookup(edit.Name); edit.put == nil || !taken {
			edits = append(edits, edit)
		} else if request.IfTaken == Refuse {
			return nil, live.Files{file}.CheckFree(*edit.put)
		}
	}
	return edits, nil
}

// changes returns all that the plan writes, as it stands now.
func (r Road) changes(plan *Plan) []store.Change {
	changes := slices.Clone(plan.writes)
	if plan.sync != nil {
		changes = append(changes, plan.sync.changes(plan.files)...)
	}
	if cures := plan.Cures; len(cures) > 0 {
		changes = append(changes, plan.files.Edit(func(_ live.File, data []byte) ([]byte, error) { return Apply(r.Env, data, cures...) })...)
	}
	return changes
}

// foresee returns the live files as the plan would leave them.
func (r Road) foresee(plan *Plan) (live.Files, error) {
	results, err := store.Foresee(r.changes(plan)...)
	return plan.files.After(results), err
}

// Preview returns the diffs that committing the plan would make.
func (r Road) Preview(plan *Plan) ([]store.Result, error) {
	results, err := r.Store.Preview(r.changes(plan)...)
	r.hideInDiffs(plan.Hidden, results)
	return results, err
}

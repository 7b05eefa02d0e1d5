package setup

import (
	"context"
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/doctor"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/scope"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/store"
	"clinectl/internal/tokens"
	"clinectl/internal/usage"
)

// planner builds the plan step by step. Each step is planned on what the earlier ones leave, and is
// checked against that.
type planner struct {
	Setup
	Proposal
	chosen selection
	saved  servers.Choices
	agreed bool // servers that Cline does not run yet may be started

	plan       *servers.Plan
	checked    []servers.Checked // by all the steps
	fixes      doctor.ChosenFixes
	importable []servers.Importable
	optional   []string   // parts that are offered unticked
	unchanged  live.Files // the servers before they are made faster and cheaper
}

func (s Setup) plan(ctx context.Context, chosen selection, saved servers.Choices, agreed bool) (*planner, error) {
	p := &planner{Setup: s, chosen: chosen, saved: saved, agreed: agreed}
	p.Parts = []Part{}
	p.Left = []servers.Left{}
	steps := []func(context.Context) error{
		p.planFixes, p.importServers, p.speedUp, p.fitToolLimit, p.indexSkills, p.measure,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	p.plan.AlsoWrite(p.choices().Save(s.Manager.Env))
	return p, nil
}

func (p *planner) choices() servers.Choices {
	choices := servers.Choices{
		OnDemand:         p.chosen.has(OnDemand),
		StoreCredentials: p.chosen.has(Credentials),
		Skipped:          p.chosen.skipped(),
	}
	if p.chosen.has(Brief) {
		choices.Tools = wrap.Brief
	}
	return choices
}

// changesAnything is false once everything that is chosen has been done.
func (p *planner) changesAnything() bool {
	isChosen := func(part Part) bool { return part.Chosen }
	sameChoices := p.saved.Version != 0 && slices.Equal(p.saved.Skipped, p.chosen.skipped())
	return !sameChoices || slices.ContainsFunc(p.Parts, isChosen)
}

func (p *planner) addPart(name, summary string, details ...string) {
	p.Parts = append(p.Parts, Part{Name: name, Chosen: p.wants(name), Summary: summary, Details: diag.List(details)})
}

// addChoice adds a part that also holds for later servers, unless it has nothing new to do.
func (p *planner) addChoice(name string, isSaved bool, summary string, names []string) {
	if len(names) > 0 {
		p.addPart(name, summary, "for "+joined(names)+", and the servers that you add later")
	} else if !isSaved {
		p.addPart(name, summary, "for the servers that you add later")
	}
}

func joined(names []string) string { return diag.SomeAs(names, diag.SafeLine) }

func (p *planner) request(require servers.Requirement, edits []servers.Edit) servers.Request {
	return servers.Request{
		Edits:         edits,
		Require:       require,
		SkipFailing:   true,
		NoVerify:      p.NoVerify,
		BeforeConsent: !p.agreed,
	}
}

// then adds a step to the plan, less the servers that fail its check.
func (p *planner) then(ctx context.Context, require servers.Requirement, edits []servers.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	next, err := p.Manager.Then(p.plan, p.request(require, edits))
	if err != nil {
		return err
	}
	if err := p.Manager.Check(ctx, next); err != nil {
		return err
	}
	p.adopt(next)
	return nil
}

func (p *planner) adopt(plan *servers.Plan) {
	p.plan = plan
	for _, checked := range plan.Checked {
		p.checked = slices.DeleteFunc(p.checked, func(old servers.Checked) bool { return old.Name == checked.Name })
		p.checked = append(p.checked, checked)
	}
	for _, skipped := range plan.Skipped {
		if !p.isLeft(skipped.Name) {
			p.Left = append(p.Left, skipped.WhyLeft())
		}
	}
}

func (p *planner) isLeft(name string) bool {
	return slices.ContainsFunc(p.Left, func(left servers.Left) bool { return left.Name == name })
}

// planFixes makes doctor's fixes, apart from those that only a person should decide on.
func (p *planner) planFixes(ctx context.Context) error {
	var offered []doctor.Fix
	opts := doctor.CheckOptions{Request: p.request(servers.NoWorse, nil), Restart: func() { offered = nil }}
	opts.Accept = func(fix doctor.Fix) (bool, error) {
		if fix.AskOnly || fix.Topic == doctor.WidensApproval {
			return false, nil
		}
		offered = append(offered, fix)
		return p.chosen.has(partOf(fix)), nil
	}
	fixes, plan, err := p.Doctor.CheckFixes(ctx, p.Manager, opts)
	if err != nil {
		return err
	}
	p.fixes = fixes
	p.adopt(plan)

	var summaries, withCredentials []string
	for _, fix := range offered {
		if partOf(fix) == Credentials {
			withCredentials = append(withCredentials, fix.Servers()...)
		} else {
			summaries = append(summaries, describe(fix))
		}
	}
	if len(summaries) > 0 {
		p.addPart(Repairs, "Make "+diag.Count(len(summaries), "repair"), summaries...)
	}
	p.addChoice(Credentials, p.saved.StoreCredentials, "Keep credentials in the secret store", withCredentials)
	return nil
}

// describe names the error that a fix removes, where its summary alone would not tell.
func describe(fix doctor.Fix) string {
	if len(fix.Errors) == 0 || len(fix.Servers()) > 0 {
		return fix.Summary
	}
	text := fix.Summary + ": " + fix.Errors[0]
	if more := len(fix.Errors) - 1; more > 0 {
		text += fmt.Sprintf(" (and %d more)", more)
	}
	return text
}

func partOf(fix doctor.Fix) string {
	if fix.Topic == doctor.MovesCredentials {
		return Credentials
	}
	return Repairs
}

func (p *planner) importServers(ctx context.Context) error {
	files, err := p.Manager.FilesAfter(p.plan)
	if err != nil {
		return err
	}
	p.importable = p.Manager.FindImportable(files)
	var edits []servers.Edit
	for _, offer := range p.importable {
		var names []string
		for _, server := range offer.Servers {
			names = append(names, server.Name)
			if !p.chosen.has(offer.Client.Name) {
				continue
			}
			put, err := p.Manager.PutImported(ctx, p.plan, server, p.chosen.has(Credentials))
			if err != nil {
				return err
			}
			edits = append(edits, put)
		}
		summary := fmt.Sprintf("Add %s from %s", diag.Count(len(names), "server"), offer.Client.Title)
		p.addPart(offer.Client.Name, summary, joined(names))
	}
	return p.then(ctx, servers.Working, edits)
}

// speedUp starts servers on demand, and makes their tools brief.
func (p *planner) speedUp(ctx context.Context) (err error) {
	if p.unchanged, err = p.Manager.FilesAfter(p.plan); err != nil {
		return err
	}
	entries := p.activeEntries(p.unchanged)
	var edits []servers.Edit
	for _, entry := range entries {
		if !p.isLeft(entry.Name) && !p.choices().Missing(entry).IsZero() {
			edits = append(edits, p.choices().Edit(entry.Name))
		}
	}
	if err := p.then(ctx, servers.Proven, edits); err != nil {
		return err
	}
	var toDelay, toShorten []string
	everything := servers.Choices{OnDemand: true, Tools: wrap.Brief}
	for _, entry := range entries {
		missing := everything.Missing(entry)
		if missing.OnDemand && !p.isLeft(entry.Name) {
			toDelay = append(toDelay, entry.Name)
		}
		if missing.Tools != "" && !p.isLeft(entry.Name) {
			toShorten = append(toShorten, entry.Name)
		}
	}
	p.addChoice(OnDemand, p.saved.OnDemand, "Start a server only when one of its tools is called", toDelay)
	p.addChoice(Brief, p.saved.Tools != "", "Shorten the descriptions of tools", toShorten)
	return nil
}

// activeEntries returns the servers that the model gets here, and that are the person's to change.
func (p *planner) activeEntries(files live.Files) []live.Entry {
	var entries []live.Entry
	for _, name := range files.Names() {
		stored, _ := files.Find(name) // Names has just listed it
		entry, err := live.Decode(stored)
		isSound := err == nil && (entry.Command != "" || entry.URL != "")
		isManaged := config.Field(stored.Value, "remoteConfigured").Bool() // by an organisation
		if isSound && !isManaged && files.IsOn(name) && !files.IsStray(name) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// fitToolLimit gives the least used servers an index, if the provider would refuse so many tools.
func (p *planner) fitToolLimit(ctx context.Context) error {
	files, err := p.Manager.FilesAfter(p.plan)
	if err != nil {
		return err
	}
	overflow, isOver := usage.CheckToolLimitOf(ctx, p.Manager.Env, files, p.toolsOf)
	names := slices.DeleteFunc(overflow.Index, p.isLeft)
	if !isOver || len(names) == 0 {
		return nil
	}
	if _, decided := p.chosen[Index]; !decided && overflow.Finding.Severity != diag.SeverityError {
		p.optional = append(p.optional, Index) // an index has its cost, and the limit may not apply
	}
	p.addPart(Index, "List the tools of "+joined(names)+" by name only", overflow.Finding.Message)
	if !p.wants(Index) {
		return nil
	}
	return p.then(ctx, servers.Proven, servers.Each(names, func(name string) servers.Edit {
		return servers.Change(name, func(entry *live.Entry) error {
			entry.Wrapped = true
			entry.Proxy.Tools = wrap.Index
			return nil
		})
	}))
}

// wants is false for a part that this run only offers.
func (p *planner) wants(part string) bool {
	return p.chosen.has(part) && !slices.Contains(p.optional, part)
}

// indexSkills writes the skill indexes that are missing, and has the plugin serve the project's.
func (p *planner) indexSkills(context.Context) error {
	env := p.Manager.Env
	repaired, err := store.ViewAfter(p.fixes.Changes...)
	if err != nil {
		return err
	}
	var changes []store.Change
	var details []string
	for _, index := range skillindex.Here(env) {
		count := index.CountSkills(repaired)
		if count == 0 {
			continue
		}
		if index.Read() == nil {
			cost := tokens.Estimate(string(index.Render(repaired, nil)))
			changes = append(changes, index.Write(repaired))
			details = append(details, fmt.Sprintf("%s names %s, in about %d tokens",
				env.Short(index.Path), diag.Count(count, "skill"), cost))
		}
		if index.Root == "" {
			continue
		}
		serve := scope.ServeIndex(env, index.Root, true)
		if written, err := store.Foresee(serve); err == nil && len(written) > 0 {
			changes = append(changes, serve)
			details = append(details, "the plugin "+env.Short(scope.PluginPath(env))+" brings the index to subfolders")
		}
	}
	if len(changes) == 0 {
		return nil
	}
	p.addPart(Skills, "Tell the model what each skill is for", details...)
	if p.chosen.has(Skills) {
		p.plan.AlsoWrite(changes...)
	}
	return nil
}

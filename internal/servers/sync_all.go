package servers

import (
	"context"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/scope"
	"clinectl/internal/store"
)

// RestOfSync is what clinectl sync does beside the servers.
type RestOfSync struct {
	Changes []store.Change
	// Explain shows it to the person. It is called once, before the question if there is one.
	Explain func()
	// ServesIndex asks for the plugin to bring the project's skill index to its subfolders.
	ServesIndex bool
}

// syncAll is a sync in which one question covers the servers, the plugin and the rest.
func (m Manager) syncAll(
	ctx context.Context, plan *Plan, p *project.Project, status func() []project.Item, opts SyncOptions,
) (Result, error) {
	hasPlugin, _ := scope.HasPlugin(m.Env)
	mayUsePlugin := hasPlugin || m.MayAgree(Permission)
	if mayUsePlugin {
		plan.MayScope = new(true) // the one question asks for it
	}
	if err := m.planSync(ctx, plan, p, status, opts); err != nil {
		return Result{}, err
	}
	plan.AlsoWrite(opts.Rest.Changes...)
	if opts.Rest.ServesIndex && mayUsePlugin {
		plan.AlsoWrite(scope.ServeIndex(m.Env, p.Root, true))
	}
	if err := m.reviewSync(ctx, plan, *opts.Rest, hasPlugin); err != nil {
		return Result{}, err
	}
	if err := m.askSecretsOfSynced(ctx, plan, p); err != nil {
		return Result{}, err
	}
	if err := m.Check(ctx, plan); err != nil {
		return Result{}, err
	}
	result, err := m.Commit(ctx, plan)
	if err != nil || m.DryRun {
		return result, err
	}
	for _, unset := range m.unsetSecrets(plan.files.After(result.Changes), p) {
		isSaid := func(said diag.Finding) bool { return said.Rule == unset.Rule && said.Server == unset.Server }
		if !slices.ContainsFunc(result.Findings, isSaid) {
			result.Findings = append(result.Findings, unset)
			result.Failed = true
		}
	}
	return result, nil
}

// reviewSync shows all that the plan brings. Servers that are new need consent. For the rest, which
// runs nothing, a person is asked only if there is one to ask.
func (m Manager) reviewSync(ctx context.Context, plan *Plan, rest RestOfSync, hasPlugin bool) error {
	pending, err := store.Foresee(m.changes(plan)...)
	if err != nil {
		return err
	}
	isPlugin := func(result store.Result) bool { return result.Path == scope.PluginPath(m.Env) }
	getsPlugin := !hasPlugin && slices.ContainsFunc(pending, isPlugin)
	ofRest, err := store.Foresee(rest.Changes...)
	if err != nil {
		return err
	}
	consents := m.syncQuestions(plan.sync)
	for _, consent := range consents {
		consent.Explain()
	}
	rest.Explain()
	switch {
	case plan.adds && plan.sync.project.Scoped && !scope.IsSetUp(m.Env):
		m.explainPlugin()
	case getsPlugin && !m.DryRun:
		m.say("To give the CLI the skill index in subfolders too, clinectl generates the plugin %s.",
			m.Env.Short(scope.PluginPath(m.Env)))
	}

	question := Question{Kind: Consent, Text: "Set this project up like this?"}
	switch {
	case len(consents) > 0:
		question.Text = consents[0].Text
		if m.DryRun { // it assumes the yes, which is enough for a preview but not for a start
			plan.awaitingConsent = consents[0].Starts
		}
	case !m.Prompter.CanAsk() || !getsPlugin && len(ofRest) == 0:
		return nil
	}
	_, err = m.Ask(ctx, question)
	return err
}

// askSecretsOfSynced asks for what the servers that are in sync lack. The check asks for the others.
func (m Manager) askSecretsOfSynced(ctx context.Context, plan *Plan, p *project.Project) error {
	synced := m.syncedServersOf(plan.files, p)
	err := m.askMissingSecrets(ctx, plan.Secrets, synced)
	for _, server := range synced {
		claim(plan.Secrets, wrap.Spec{Server: wrap.Inner(server.Server)})
	}
	return err
}

// syncedServersOf returns the team's servers that Cline gets, and that are on.
func (m Manager) syncedServersOf(files live.Files, p *project.Project) (servers []candidate) {
	for _, it := range p.Status(files) {
		if it.State == project.Live && files.IsOn(it.Name) {
			servers = append(servers, m.candidateIn(files, it.Name))
		}
	}
	return servers
}

// unsetSecrets reports the team's servers that are in sync, and cannot start for lack of a secret.
func (m Manager) unsetSecrets(files live.Files, p *project.Project) (findings []diag.Finding) {
	stored := m.newSecretsIn(Project)
	for _, server := range m.syncedServersOf(files, p) {
		owner := wrap.OwnerOf(server.Server)
		checked := Checked{Name: server.Name}
		missing, err := stored.Missing(owner, wrap.SecretNames(server.Server)...)
		if err != nil {
			checked.addUnset(diag.Fail("%w", err).WithHint("%s", diag.HintOf(err)), server.hosts, true)
		} else if len(missing) > 0 {
			checked.addUnset(stored.ExplainMissing(owner, missing...), server.hosts, true)
		}
		findings = append(findings, checked.Findings...)
	}
	return findings
}

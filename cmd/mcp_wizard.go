package cmd

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers/install"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/wrap"
	"clinectl/internal/wizard"
)

// addByWizard is add for a person at a terminal. Given is the server as far as the flags describe it.
func (a *app) addByWizard(ctx context.Context, flags addFlags, given config.Server, guessed bool) error {
	files, err := a.liveFiles()
	if err != nil {
		return err
	}
	w := wizard.Wizard{
		Console: a.Console, Env: a.env, Store: a.secrets(), DryRun: a.dryRun,
		Plan: wizard.Plan{Server: given, Guessed: guessed, Force: flags.force, Project: flags.project, NoVerify: flags.noVerify},
		From: flags.from, SecretKeys: flags.secrets, Taken: files.Names(),

		Show:    func(plan wizard.Plan) { a.showLaunch(plan.Server, plan.Hidden) },
		Preview: a.previewPlan,
		Check: func(ctx context.Context, plan *wizard.Plan) error {
			flags.project = plan.Project
			if err := a.prepare(ctx, &plan.Server, flags, false); err != nil {
				return err
			}
			return a.checkPlan(ctx, files, plan)
		},
	}
	plan, err := w.Run(ctx)
	if errors.Is(err, context.Canceled) {
		a.Err.Line("Nothing was changed.")
	}
	if err != nil {
		return err
	}
	var done installed
	err = a.withSecrets(ctx, plan.Secrets, func() (err error) {
		done, err = a.savePlan(ctx, plan)
		return err
	})
	if err != nil {
		return err
	}
	return a.reportPlan(plan, done)
}

func (a *app) checkPlan(ctx context.Context, files live.Files, plan *wizard.Plan) error {
	if plan.Checked = (install.Checked{}); plan.NoVerify {
		return nil
	}
	server := plan.Resolved()
	if plan.Guessed && server.Type != config.Stdio {
		stop := a.Progress("Contacting " + plan.Server.MapText(plan.Hidden.Text).Masked().URL)
		server.Type, _ = probe.DetectTransport(ctx, a.env, server) // it fails only when ctx ends, which the check reports
		stop()
	}
	plan.Server.Type, server.Timeout = server.Type, cmp.Or(server.Timeout, host.DefaultTimeout)
	entry, err := wrap.Auto(a.env, server)
	if err != nil {
		return err
	}
	checked, err := a.check(ctx, files, []config.Server{entry}, false)
	if err == nil {
		plan.Checked = checked[0]
	}
	return err
}

// savePlan does not start the server: the wizard has.
func (a *app) savePlan(ctx context.Context, plan wizard.Plan) (installed, error) {
	unattended := *a
	unattended.yes = true // every question has been asked
	defer func() { a.partial = unattended.partial }()
	return unattended.install(ctx, installFlags{noVerify: true, force: plan.Force, project: plan.Project}, plan.Server)
}

func (a *app) previewPlan(ctx context.Context, plan wizard.Plan) error {
	dry := *a
	dry.dryRun = true
	done, err := dry.savePlan(ctx, plan)
	a.hideInDiffs(plan.Hidden, done.Changes)
	for _, change := range done.Changes {
		a.Err.Diff(change.Diff)
	}
	return err
}

func (a *app) reportPlan(plan wizard.Plan, done installed) error {
	seen := plan.Checked.Findings // printed already
	a.hideInOutcome(plan.Hidden, done, nil)
	done.Findings = slices.DeleteFunc(done.Findings, func(f diag.Finding) bool {
		// Every secret has a value by now, though a dry run has stored none.
		return install.IsSecretUnset(f) || slices.ContainsFunc(seen, func(old diag.Finding) bool { return old.Rule == f.Rule })
	})
	if a.json {
		if done.Findings = diag.List(slices.Concat(seen, done.Findings)); plan.Checked.Probe != nil {
			done.verified = append(done.verified, *plan.Checked.Probe)
		}
		return a.reportAdded(plan.Server, plan.Hidden, done)
	}
	err := a.reportAdded(plan.Server, plan.Hidden, done)
	if err == nil && !done.DryRun {
		a.Err.Line("Start a new task in Cline to use it. To take it back: %s", diag.Cyan.Of("clinectl undo"))
	}
	a.Err.Line("%s", diag.Dim.Of("The same with flags: "+plan.Command()))
	return err
}

package wizard

import (
	"context"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
)

// finish takes a reviewed server as far as the diff.
func (w *wizard) finish(ctx context.Context) error {
	if err := w.askSecrets(ctx); err != nil {
		return err
	}
	if err := w.try(ctx); err != nil {
		return err
	}
	w.printChecked()
	if w.answers.Checked.Refused {
		return errNotWorking
	}
	before := w.answers
	steps := []func(context.Context) error{
		w.offerFewerTools, w.offerApproval, w.offerSecretStore, w.planAndCheck, w.preview,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			before.Checked = w.answers.Checked
			w.answers = before // the offers are made again after the next start
			return err
		}
	}
	return nil
}

// request is the answers as package servers takes them.
func (w *wizard) request() servers.Request {
	request := w.manager.NewRequest(w.answers.SaveOptions)
	request.Secrets = w.secrets
	request.Hidden = w.answers.Hidden
	request.MayScope = w.mayScope
	put := servers.Put(w.answers.Server)
	if started := w.answers.Checked.Probe; started != nil {
		put = put.Seen(started.ToolList)
	}
	var login config.Login
	if w.answers.LoginFor.SharesLogin(w.answers.Server) {
		login = w.answers.Login
	}
	request.AddServer(put, login)
	if deny := w.answers.Deny; len(deny) > 0 || w.answers.Wrapped {
		wrapIt := servers.Change(put.Name, func(entry *live.Entry) error {
			entry.Wrapped = true
			entry.Proxy.DenyTools = deny
			return nil
		})
		request.Edits = append(request.Edits, wrapIt.Personal())
	}
	return request
}

// try makes the server fit to save and, unless NoVerify, starts it to learn its tools.
func (w *wizard) try(ctx context.Context) error {
	w.answers.Checked = servers.Checked{}
	w.answers.Wrapped = false
	w.answers.Deny = nil
	w.tried = nil
	request := w.request()
	opts := servers.PrepareOptions{PinPath: w.given.PinPath, Guessed: w.answers.Guessed}
	server, err := w.manager.Prepare(ctx, request, w.answers.Server, opts)
	if err != nil {
		return err
	}
	w.answers.Server = server
	if w.answers.NoVerify {
		return nil
	}
	// It is tried as the person's own, since they have yet to say where its credentials go.
	request.Scope = servers.User
	request.IfTaken = servers.Replace
	request.Credentials = servers.LeaveCredentials
	request.IgnoreChoices = true
	request.Edits = []servers.Edit{servers.Put(server)}
	if w.tried, err = w.manager.Plan(ctx, request); err != nil {
		return err
	}
	return w.check(ctx, w.tried)
}

// check notes what starting the server showed. A server that fails is no error here.
func (w *wizard) check(ctx context.Context, plan *servers.Plan) error {
	err := w.manager.Check(ctx, plan)
	if len(plan.Checked) == 0 || err != nil && !plan.Checked[0].Refused {
		return err
	}
	w.answers.Checked = plan.Checked[0]
	w.answers.Wrapped = w.answers.Wrapped || plan.Checked[0].ByProxy
	return ctx.Err()
}

// planAndCheck makes the plan that will be saved. If a filter, a stored secret or the scope has
// changed how the server starts since it was tried, it is started again.
func (w *wizard) planAndCheck(ctx context.Context) (err error) {
	w.secrets.Keep(wrap.SecretNames(w.answers.Server))
	if w.plan, err = w.manager.Plan(ctx, w.request()); err != nil {
		return err
	}
	w.mayScope = w.plan.MayScope
	if w.tried == nil || w.manager.StartAlike(w.tried, w.plan, w.answers.Server.Name) {
		w.plan.NoVerify = true
		return w.manager.Check(ctx, w.plan)
	}
	first := w.answers.Checked
	if err := w.check(ctx, w.plan); err != nil {
		return err
	}
	if w.answers.Checked.Refused {
		w.printChecked()
		return errNotWorking
	}
	w.Err.Findings(withoutRulesOf(w.answers.Checked.Findings, first.Findings))
	return nil
}

func withoutRulesOf(findings, seen []diag.Finding) []diag.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool {
		return slices.ContainsFunc(seen, func(old diag.Finding) bool { return old.Rule == f.Rule })
	})
}

func (w *wizard) preview(context.Context) error {
	if w.manager.DryRun { // a dry run ends with its own diff
		return nil
	}
	changes, err := w.manager.Preview(w.plan)
	for _, change := range changes {
		w.Err.Diff(change.Diff)
	}
	return err
}

func (w *wizard) printChecked() {
	checked := w.answers.Checked
	name := diag.Bold.Of(w.answers.Server.Name)
	switch {
	case checked.Refused:
		w.Err.Line("%s %s does not work yet.", diag.Red.Of("✗"), name)
	case checked.Probe != nil && len(checked.Probe.Where(diag.Yes)) > 0:
		tools := diag.Count(len(checked.Probe.Names), "tool")
		hosts := checked.Probe.Where(diag.Yes).String()
		w.Err.Line("%s %s has %s, and starts on %s.", diag.Green.Of("✓"), name, tools, hosts)
		w.Err.Some("  ", checked.Probe.Names)
		w.Err.Line("  %s", w.answers.cost().Sentence())
	}
	w.Err.Findings(checked.Findings)
}

// save commits the very plan that was checked and shown.
func (w *wizard) save(ctx context.Context) (Saved, error) {
	result, err := w.manager.Commit(ctx, w.plan)
	if err != nil {
		return Saved{}, err
	}
	seen := w.answers.Checked
	result.Findings = withoutRulesOf(result.Findings, seen.Findings)
	result.Verified = nil
	unseen := servers.Added{Result: result, Server: w.manager.Printable(w.answers.Server, w.answers.Hidden)}
	all := unseen
	all.Findings = diag.List(slices.Concat(seen.Findings, result.Findings))
	if seen.Probe != nil {
		all.Verified = []servers.Verified{{Result: *seen.Probe, Cost: w.answers.cost()}}
	}
	isLive := !w.manager.DryRun && !result.Failed
	return Saved{All: all, Unseen: unseen, Command: w.answers.Command(), Live: isLive}, nil
}

package servers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/companion"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/servers/scope"
	"clinectl/internal/store"
	"clinectl/platform"
)

// UninstallOptions say how to leave a Cline that works without clinectl.
type UninstallOptions struct {
	NoVerify bool
	Force    bool            // go on although a server would fare worse without the proxy
	Show     func(Departure) // prints the plan, before the question
}

// Departure is what an uninstall does.
type Departure struct {
	Plain           []string `json:"plain"`           // the servers that become plain entries
	WithCredentials []string `json:"withCredentials"` // those of them that get their secrets or login back
	Removed         []string `json:"removed"`         // what clinectl had put into Cline and the editors
	Lost            []Loss   `json:"lost"`
	SavedTo         string   `json:"savedTo,omitempty"` // the file that keeps what is lost
}

// Loss is something that Cline cannot do by itself.
type Loss struct {
	Server  string `json:"server"`
	Project string `json:"project,omitempty"`
	What    string `json:"what"`
}

// Uninstalled is the result of Uninstall.
type Uninstalled struct {
	Departure
	Result
}

// uninstall is one run of Uninstall.
type uninstall struct {
	Manager
	Departure
	saved   savedSettings
	changes []store.Change
	hidden  []string
}

// Uninstall makes every entry plain, and takes away all that leads Cline to clinectl. It is one
// command in the history, and leaves the history and the secret store, so undo takes it back.
func (m Manager) Uninstall(ctx context.Context, opts UninstallOptions) (Uninstalled, error) {
	u := &uninstall{Manager: m, saved: newSavedSettings()}
	u.Departure = Departure{Plain: []string{}, WithCredentials: []string{}, Removed: []string{}, Lost: []Loss{}}
	for _, step := range []func(context.Context) error{u.planEntries, u.planProjects, u.planOwnFiles} {
		if err := step(ctx); err != nil {
			return Uninstalled{}, err
		}
	}
	plan := m.PlanChanges(Request{NoVerify: opts.NoVerify, Hidden: u.hidden}, u.changes)
	worse, err := u.check(ctx, plan)
	if err != nil {
		return Uninstalled{}, err
	}
	pending, err := store.Foresee(m.changes(plan)...)
	if err != nil || len(pending)+len(u.Removed) == 0 {
		return Uninstalled{Departure: u.Departure, Result: m.unchanged()}, err
	}
	opts.Show(u.Departure)
	if err := u.ask(ctx, worse, opts.Force); err != nil {
		return Uninstalled{}, err
	}
	result, err := m.Commit(ctx, plan)
	if err != nil {
		return Uninstalled{}, err
	}
	m.hideInDiffs(plan.Hidden, result.Changes)
	if !m.DryRun {
		if err := companion.Uninstall(ctx, m.Env); err != nil {
			m.Prompter.Warn(err.Error(), diag.HintOf(err))
		}
	}
	return Uninstalled{Departure: u.Departure, Result: result}, nil
}

// planEntries makes each wrapped entry of Cline's files plain.
func (u *uninstall) planEntries(ctx context.Context) error {
	files, err := live.Load(u.Env, u.Env.LiveFiles())
	if err != nil {
		return err
	}
	for _, file := range files {
		var edits []Edit
		for _, stored := range file.Doc.Entries {
			if !wrap.IsWrapped(stored.Server()) {
				continue
			}
			entry, err := live.Decode(stored)
			if err != nil {
				return diag.Refuse("%s: %q cannot be made plain: %w; nothing was changed", file.Path, stored.Name, err).
					WithHint("repair it with clinectl doctor --fix, or remove it: clinectl mcp remove %s", diag.Shell(stored.Name))
			}
			held, err := u.readHeldBack(ctx, entry)
			if err != nil {
				return err
			}
			u.notePlain(entry, held)
			edits = append(edits, Change(entry.Name, func(entry *live.Entry) error {
				held.makePlain(entry, file.Hosts)
				return nil
			}))
		}
		makePlain := func(_ live.File, data []byte) ([]byte, error) { return Apply(u.Env, data, edits...) }
		u.changes = append(u.changes, live.Files{file}.Edit(makePlain)...)
		if slices.ContainsFunc(file.Whole.Entries, wrap.IsStandIn) {
			u.Removed = append(u.Removed, "the entries that lead editors to each project's servers")
			u.changes = append(u.changes, scope.RemoveStandIns(file.Path))
		}
	}
	return nil
}

func (u *uninstall) readHeldBack(ctx context.Context, entry live.Entry) (heldBack, error) {
	held, err := u.readSecretsOf(ctx, entry)
	if err == nil {
		held.grant, err = u.readLoginOf(ctx, entry)
	}
	u.hidden = append(u.hidden, held.values()...)
	return held, err
}

func (u *uninstall) notePlain(entry live.Entry, held heldBack) {
	if slices.Contains(u.Plain, entry.Name) { // another host's file has it too
		return
	}
	u.Plain = append(u.Plain, entry.Name)
	if len(held.secrets) > 0 || held.grant != nil {
		u.WithCredentials = append(u.WithCredentials, entry.Name)
	}
	if len(held.unset) > 0 {
		u.lose(entry.Name, "", "has no value for "+strings.Join(held.unset, ", ")+", so its entry keeps the reference")
	}
	if flags := restrictionsOf(entry.Proxy); flags != "" {
		u.saved.Options[entry.Name] = flags
		u.lose(entry.Name, "", "is no longer held to "+flags)
	}
}

// restrictionsOf returns the person's and the team's options that do more than save time and tokens, as flags.
func restrictionsOf(options wrap.Options) string {
	var flags []string
	for _, own := range []*wrap.Options{&options, options.Team} {
		if own != nil {
			restricting := *own
			restricting.OnDemand = false
			restricting.Tools = ""
			flags = append(flags, restricting.Flags()...)
		}
	}
	return diag.Shell(flags...)
}

func (u *uninstall) lose(server, project, what string) {
	u.Lost = append(u.Lost, Loss{Server: server, Project: project, What: what})
}

// planProjects saves what each repository's record holds, and deletes the record.
func (u *uninstall) planProjects(ctx context.Context) error {
	repositories, damaged := repo.All(u.Env)
	if len(damaged) > 0 { // its servers could not be saved
		return damaged[0]
	}
	for _, repository := range repositories {
		if err := u.saveProject(ctx, repository); err != nil {
			return err
		}
		u.changes = append(u.changes, store.EditSettings(repository.Path(), func([]byte) ([]byte, error) { return nil, nil }))
	}
	return nil
}

func (u *uninstall) planOwnFiles(context.Context) error {
	if exists, _ := scope.HasPlugin(u.Env); exists {
		u.Removed = append(u.Removed, "the plugin "+u.Env.Short(scope.PluginPath(u.Env)))
		u.changes = append(u.changes, scope.RemovePlugin(u.Env))
	}
	for _, editor := range companion.Installed(u.Env) {
		u.Removed = append(u.Removed, "the companion extension in "+editor.Target)
	}
	if platform.Exists(choicesPath(u.Env)) {
		u.Removed = append(u.Removed, "your choices from setup")
		u.changes = append(u.changes, RemoveChoices(u.Env))
	}
	if u.saved.isEmpty() {
		return nil
	}
	u.SavedTo = freeSavedPath(u.Env)
	save, err := u.saved.writeTo(u.SavedTo)
	u.changes = slices.Insert(u.changes, 0, save) // first, so that a kill cannot lose it
	return err
}

// check starts each entry that becomes plain, and returns those that fare worse for it.
func (u *uninstall) check(ctx context.Context, plan *Plan) (worse []Checked, err error) {
	entries, err := u.changedEntries(plan)
	if err != nil {
		return nil, err
	}
	all, err := u.try(ctx, plan, entries)
	for _, checked := range all {
		u.hideInFindings(plan.Hidden, checked.Findings)
		if checked.Refused {
			worse = append(worse, checked)
			u.lose(checked.Name, "", fmt.Sprintf("works in %s only through the proxy", checked.lost))
		}
	}
	return worse, err
}

// ask gets the one yes. Without a person to read the plan, a server that would stop working needs --force.
func (u *uninstall) ask(ctx context.Context, worse []Checked, force bool) error {
	var findings []diag.Finding
	for _, checked := range worse {
		findings = append(findings, checked.Findings...)
	}
	if len(worse) > 0 && !force && !u.Prompter.CanAsk() && !u.DryRun {
		refused := diag.Refuse("%s would stop working without the proxy; nothing was changed", diag.Count(len(worse), "server")).
			WithHint("repair or remove them first, or go on all the same with --force")
		return diag.Explained{Err: refused, Findings: findings}
	}
	u.Prompter.Report(findings)
	question := "Leave Cline to work without clinectl?"
	if len(u.WithCredentials) > 0 {
		question = "Write these credentials into Cline's settings, and leave Cline to work without clinectl?"
	}
	_, err := u.Ask(ctx, Question{Kind: Consent, Text: question})
	return err
}

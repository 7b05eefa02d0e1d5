package cmd

import (
	"cmp"
	"context"
	"sync/atomic"

	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/secrets"
	"clinectl/internal/servers"
	"clinectl/internal/skillops"
	"clinectl/internal/store"
	"clinectl/internal/ui"
	"clinectl/platform"
)

// app is what every command receives: the machine, the streams, and the flags that mean the same everywhere.
type app struct {
	ui.Console
	env  platform.Env
	args []string

	json, yes, dryRun, reveal bool
	file, target              string

	started bool         // the command line was accepted
	editing *atomic.Bool // signals are meant for the person's editor
}

func (a *app) store() store.Store {
	masker := servers.NewHistoryMasker(secrets.Store{Env: a.env, Attended: a.canAsk()})
	explain := func(data []byte) []byte { return wrap.Explain(a.env, data) }
	return store.Store{Dir: a.env.StateDir(), Reveal: a.reveal, Explain: explain, Masker: masker}
}

// command returns the store for this run. Under --dry-run it changes nothing.
func (a *app) command() store.Command {
	return store.Command{Store: a.store(), Args: a.args, DryRun: a.dryRun}
}

// secrets returns the secret store. Under --dry-run it changes nothing.
func (a *app) secrets() secrets.Store { return a.manager().NewSecrets().Store }

// manager returns what reads and changes servers.
func (a *app) manager() servers.Manager {
	return servers.Manager{
		Env: a.env, Command: a.command(), Prompter: prompter{a}, File: a.file, Target: a.target, Yes: a.yes,
		Config: a.loadConfig,
	}
}

// skills returns what reads and changes skills.
func (a *app) skills() skillops.Manager {
	return skillops.Manager{Env: a.env, Command: a.command(), Prompter: prompter{a}, Yes: a.yes, Config: a.loadConfig}
}

func (a *app) loadConfig() (lint.Config, error) { return lint.LoadConfig(a.env, allRules()) }

// Note prints a remark on stderr.
func (a *app) Note(message string) { a.Err.Line("%s %s", diag.Cyan.Of("note:"), message) }

// outcome is the JSON of a command that writes. A command with more to say embeds it.
type outcome struct {
	Changes  []store.Result `json:"changes"`
	Findings []diag.Finding `json:"findings"`
	DryRun   bool           `json:"dryRun,omitempty"`

	failed bool // the answer is no, though something may have been saved
}

func newOutcome(done store.Outcome, findings []diag.Finding) outcome {
	return outcome{Changes: diag.List(done.Changes), Findings: diag.List(findings), DryRun: done.DryRun}
}

// result is what the command returns once it has printed the outcome.
func (done outcome) result() error {
	if done.failed {
		return errReported
	}
	return nil
}

// apply makes the changes as one undoable command, or under --dry-run previews them.
func (a *app) apply(ctx context.Context, changes ...store.Change) (outcome, error) {
	done, err := a.command().Apply(ctx, changes...)
	return newOutcome(done, nil), err
}

// report prints the outcome of a command that has nothing more to say.
func (a *app) report(done outcome, summary string) error {
	if a.json {
		return cmp.Or(a.Out.JSON(done), done.result())
	}
	a.printOutcome(done, summary)
	return done.result()
}

// printOutcome prints the diff of a dry run, or else summary and the files that changed; then the findings.
func (a *app) printOutcome(done outcome, summary string) {
	switch {
	case len(done.Changes) == 0 && done.failed:
	case len(done.Changes) == 0:
		a.Out.Line("Nothing to change.")
	case done.DryRun:
		for _, change := range done.Changes {
			a.Out.Diff(change.Diff)
		}
		a.Err.Line("%s", diag.Dim.Of("Dry run: nothing was changed."))
	default:
		mark := diag.Green.Of("✓")
		if done.failed {
			mark = diag.Yellow.Of("!")
		}
		a.Out.Line("%s %s", mark, summary)
		for _, change := range done.Changes {
			line := string(change.Action) + " " + a.env.Short(change.Path)
			if change.To != "" {
				line += " to " + a.env.Short(change.To)
			}
			a.Out.Line("  %s", diag.Dim.Of(line))
		}
	}
	a.Err.Findings(done.Findings)
}

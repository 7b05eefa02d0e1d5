package cmd

import (
	"cmp"
	"context"
	"sync/atomic"

	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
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

	started bool           // the command line was accepted
	editing *atomic.Bool   // signals are meant for the person's editor
	partial []store.Result // changes made before a write failed
}

// canAsk reports whether the command may prompt.
func (a *app) canAsk() bool { return a.Interactive && !a.yes }

// consent asks before something that needs a yes. --yes gives it; without a terminal the error names that flag.
func (a *app) consent(ctx context.Context, question string) error {
	if a.yes {
		return nil
	}
	if !a.Interactive {
		return diag.Refuse("this needs your consent, and there is no terminal to ask on; nothing was changed").
			WithHint("read the above, then run the command again with --yes")
	}
	agreed, err := a.Confirm(ctx, question, false)
	if err == nil && !agreed {
		return diag.Refuse("declined; nothing was changed")
	}
	return err
}

// liveFiles reads the settings files that the command works on.
func (a *app) liveFiles() (live.Files, error) {
	files, err := live.Select(a.env, a.file, a.target)
	if err != nil {
		return nil, err
	}
	return live.Load(files)
}

// mayStart refuses to start the servers of a --file that is a project's: only sync gets consent for those.
func (a *app) mayStart() error {
	if a.file != "" && project.IsFile(a.env.Abs(a.file)) {
		return diag.Refuse("%s is a project's file, and clinectl starts its servers only once you have accepted them", a.file).
			WithHint("review them with clinectl mcp sync, then run this without --file")
	}
	return nil
}

func (a *app) store() store.Store { return store.Store{Dir: a.env.StateDir(), Reveal: a.reveal} }

// outcome is the JSON of a command that writes. A command with more to say embeds it.
type outcome struct {
	Changes  []store.Result `json:"changes"`
	Findings []diag.Finding `json:"findings"`
	DryRun   bool           `json:"dryRun,omitempty"`

	failed bool // the answer is no, though something may have been saved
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
	done := outcome{Findings: []diag.Finding{}, DryRun: a.dryRun}
	var err error
	if a.dryRun {
		done.Changes, err = a.store().Preview(changes...)
		return done, err
	}
	done.Changes, err = a.store().Apply(ctx, diag.Shell(append([]string{"clinectl"}, redact.Args(a.args)...)...), changes...)
	if err != nil {
		a.partial = done.Changes
	}
	return done, err
}

// showDiff prints what the changes would do, ahead of a question. It reports whether they would do anything.
func (a *app) showDiff(changes ...store.Change) (bool, error) {
	results, err := a.store().Preview(changes...)
	for _, result := range results {
		a.Err.Diff(result.Diff)
	}
	return len(results) > 0, err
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

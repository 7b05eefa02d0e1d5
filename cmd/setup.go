package cmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/setup"
)

type setupJSON struct {
	setup.Proposal
	outcome
}

func setupCommand(a *app) *cobra.Command {
	var run setup.Setup
	c := a.writes(&cobra.Command{
		Use:   "setup",
		Short: "Make Cline sound, fast and cheap on this machine",
		Long: `Examine Cline's settings, start your servers to measure them, show one plan, and ask
once. A server that would fare worse stays as it is. clinectl undo takes it all back.

Its parts are: repairs (those of doctor), credentials (to the secret store), on-demand
(a server starts at its first call), brief (shorter tool descriptions), index (when the
provider would refuse so many tools) and skills (the skill index). The servers of another
client, such as cursor, are a part that you have to choose.

The servers that you add, import or sync later get the same. A second run changes nothing.`,
		Example: `  clinectl setup
  clinectl setup --dry-run
  clinectl setup --yes --skip brief --include cursor`,
		Args: wantArgs(0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, _ []string) error { return a.setup(c.Context(), run) },
	})
	c.Flags().StringSliceVar(&run.Skip, "skip", nil, "leave this `PART` out, now and in later runs")
	c.Flags().StringSliceVar(&run.Include, "include", nil, "add this `PART`: a client, or one that you skipped")
	completeFlag(c, "skip", setup.PartNames)
	completeFlag(c, "include", setup.PartNames)
	noVerifyFlag(c, &run.NoVerify)
	return c
}

func (a *app) setup(ctx context.Context, run setup.Setup) error {
	run.Manager = a.manager()
	run.Doctor = a.newDoctor()
	run.Doctor.Config, run.Doctor.ConfigErr = a.loadConfig()
	var shown setup.Proposal
	run.Show = func(proposal setup.Proposal) {
		shown = proposal
		a.printProposal(proposal)
	}
	done, err := run.Run(ctx)
	if err != nil {
		return err
	}
	result := newOutcome(done.Outcome, slices.Concat(done.Findings, done.Problems))
	if a.json {
		return a.Out.JSON(setupJSON{Proposal: done.Proposal, outcome: result})
	}
	switch {
	case !done.Changed:
		a.Out.Line("Nothing to change.")
	case done.DryRun:
		for _, change := range done.Changes {
			a.Out.Diff(change.Diff)
		}
		a.Err.Line("%s", diag.Dim.Of("Dry run: nothing was changed."))
	default:
		a.printSetUp(done, shown)
	}
	a.Err.Findings(result.Findings)
	return nil
}

func (a *app) printProposal(proposal setup.Proposal) {
	var chosen, others []setup.Part
	for _, part := range proposal.Parts {
		if part.Chosen {
			chosen = append(chosen, part)
		} else {
			others = append(others, part)
		}
	}
	if len(chosen) > 0 {
		a.Err.Line("%s", diag.Bold.Of("The plan"))
	}
	for _, part := range chosen {
		a.Err.Prose("  ", diag.Plain.Of(part.Summary))
		for _, detail := range part.Details {
			a.Err.Prose("    ", diag.Dim.Of(detail))
		}
	}
	printGain(a.Err, proposal.Gain)
	a.printLeft(proposal, nil)
	if len(others) > 0 {
		a.Err.Line("%s", diag.Bold.Of("Only if you choose it"))
	}
	for _, part := range others {
		a.Err.Prose("  ", diag.Plain.Of(fmt.Sprintf("%s (--include %s)", part.Summary, part.Name)))
		for _, detail := range part.Details {
			a.Err.Prose("    ", diag.Dim.Of(detail))
		}
	}
}

func printGain(out diag.Printer, gain setup.Gain) {
	var lines []string
	if gain.After.Tokens != gain.Before.Tokens {
		lines = append(lines, fmt.Sprintf("Tools take about %s tokens of every request, in place of %s.",
			commas(gain.After.Tokens), commas(gain.Before.Tokens)))
	}
	if gain.StartMS > 0 {
		seconds := max(float64(gain.StartMS)/1000, 0.1)
		lines = append(lines, fmt.Sprintf("A task no longer waits for these servers, which took %.1f seconds to start.", seconds))
	}
	if len(lines) > 0 {
		out.Line("%s", diag.Bold.Of("The gain"))
	}
	for _, line := range lines {
		out.Prose("  ", diag.Plain.Of(line))
	}
}

// printLeft names the servers that stay as they are, unless an earlier proposal has.
func (a *app) printLeft(proposal setup.Proposal, earlier *setup.Proposal) {
	titled := false
	for _, left := range proposal.Left {
		if earlier != nil && slices.Contains(earlier.Left, left) {
			continue
		}
		if !titled {
			a.Err.Line("%s", diag.Bold.Of("Left as it is"))
			titled = true
		}
		a.Err.Prose("  ", diag.Plain.Of(left.Name+": "+left.Reason))
		a.Err.Prose("    ", diag.Dim.Of(left.Hint))
	}
}

func (a *app) printSetUp(done setup.Done, shown setup.Proposal) {
	a.printLeft(done.Proposal, &shown)
	if len(done.Problems) == 0 {
		a.Out.Line("%s Cline is set up. Start a new task to use it.", diag.Green.Of("✓"))
	} else {
		a.Out.Line("%s Cline is set up, apart from %s that only you can repair.",
			diag.Yellow.Of("!"), diag.Count(len(done.Problems), "problem"))
	}
	for _, change := range done.Changes {
		a.Out.Line("  %s", diag.Dim.Of(string(change.Action)+" "+a.env.Short(change.Path)))
	}
	if done.Before != shown.Before || done.After != shown.After {
		printGain(a.Out, done.Gain)
	}
	a.Out.Line("To take it back: %s", diag.Cyan.Of("clinectl undo"))
}

package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/servers"
)

type uninstallJSON struct {
	servers.Departure
	outcome
}

func uninstallCommand(a *app) *cobra.Command {
	opts := servers.UninstallOptions{Show: a.printDeparture}
	c := a.writes(&cobra.Command{
		Use:   "uninstall",
		Short: "Leave a Cline that works without clinectl",
		Long: `Make every entry a plain one, with its secrets and its login written back, and
remove clinectl's plugin and companion extension. The plain entries are started
first, then you see the plan and are asked once. No repository's file is changed.

What Cline cannot do by itself, such as a server for one project or a filter of
tools, is named, and saved in a private file beside Cline's settings.

The history and the secret store stay, so clinectl undo takes it back.
Afterwards, remove the program in the way that you installed it.`,
		Example: `  clinectl uninstall --dry-run
  clinectl uninstall`,
		Args: wantArgs(0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, _ []string) error { return a.uninstall(c.Context(), opts) },
	})
	c.Flags().BoolVar(&opts.Force, "force", false, "go on although a server works only through the proxy")
	noVerifyFlag(c, &opts.NoVerify)
	return c
}

func (a *app) uninstall(ctx context.Context, opts servers.UninstallOptions) error {
	uninstalled, err := a.manager().Uninstall(ctx, opts)
	if err != nil {
		return err
	}
	done := outcomeOf(uninstalled.Result)
	if a.json {
		return a.Out.JSON(uninstallJSON{Departure: uninstalled.Departure, outcome: done})
	}
	if len(done.Changes) == 0 {
		a.Out.Line("Cline does not depend on clinectl. You can remove the program.")
		return nil
	}
	a.printOutcome(done, "Cline works without clinectl. You can remove the program.")
	if done.DryRun {
		return nil
	}
	if uninstalled.SavedTo != "" {
		a.Out.Line("What Cline cannot do by itself is saved in %s", a.env.Short(uninstalled.SavedTo))
	}
	a.Out.Line("To take it back: %s", diag.Cyan.Of("clinectl undo"))
	a.Out.Line("If you will not, you can delete %s", a.env.Short(a.env.StateDir()))
	return nil
}

func (a *app) printDeparture(departure servers.Departure) {
	say := func(text string) { a.Err.Prose("  ", diag.Plain.Of(text)) }
	a.Err.Line("%s", diag.Bold.Of("The plan"))
	if names := departure.Plain; len(names) > 0 {
		say("Let Cline start these by itself, with their tools in full: " + strings.Join(names, ", "))
	}
	if names := departure.WithCredentials; len(names) > 0 {
		say("Write the credentials of these into Cline's settings, in the clear: " + strings.Join(names, ", "))
	}
	for _, removed := range departure.Removed {
		say("Remove " + removed)
	}
	if len(departure.Lost) > 0 {
		a.Err.Line("%s", diag.Bold.Of("What Cline cannot do by itself"))
	}
	for _, loss := range departure.Lost {
		subject := loss.Server
		if loss.Project != "" {
			subject += " in " + a.env.Short(loss.Project)
		}
		say(subject + " " + loss.What)
	}
	if departure.SavedTo != "" {
		say("These settings are saved in " + a.env.Short(departure.SavedTo))
	}
}

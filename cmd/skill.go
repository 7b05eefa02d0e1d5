package cmd

import (
	"github.com/spf13/cobra"

	"clinectl/internal/skillops"
)

func skillCommands(a *app) []*cobra.Command {
	return []*cobra.Command{
		skillNewCommand(a), skillListCommand(a), skillShowCommand(a), skillIndexCommand(a), skillSetCommand(a), skillEditCommand(a),
		skillRenameCommand(a), skillSplitCommand(a), skillEnableCommand(a), skillDisableCommand(a), skillRemoveCommand(a),
	}
}

// findsSkills gives a command --global, --project, and completion of its first limit arguments, or of all for 0.
func (a *app) findsSkills(c *cobra.Command, filter *skillops.Filter, limit int) {
	c.Flags().BoolVarP(&filter.Global, "global", "g", false, "look in the global folders only")
	c.Flags().BoolVar(&filter.Project, "project", false, "look in the project's folders only")
	c.MarkFlagsMutuallyExclusive("global", "project")
	c.ValidArgsFunction = a.completeNames(limit, func() []string { return a.skills().Names(*filter) })
}

func skillOutcome(result skillops.Result) outcome { return newOutcome(result.Outcome, result.Findings) }

// reportSkills prints a change to skills, and then its notes.
func (a *app) reportSkills(result skillops.Result, summary string) error {
	defer a.printNotes(result)
	return a.report(skillOutcome(result), summary)
}

func (a *app) printNotes(result skillops.Result) {
	for _, note := range result.Notes {
		a.Note(note)
	}
}

package cmd

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/skills"
)

func skillSplitCommand(a *app) *cobra.Command {
	c := a.writes(&cobra.Command{
		Use:   "split NAME",
		Short: "Make an over-long skill fit, by moving sections to docs/",
		Long: `Cline cuts the middle out of a skill that is over 8,000 characters. This moves whole sections
to files in the skill's docs/ until it fits, and leaves each heading with a path that the model can
open. No line is lost. The diff is shown first, and on a terminal you are asked.`,
		Example: `  clinectl skill split deploy --dry-run
  clinectl skill split deploy`,
		Args: wantArgs(1, "NAME"),
	})
	finder := a.findsSkills(c, 1)
	c.RunE = func(c *cobra.Command, args []string) error {
		skill, err := finder.find(a.scanSkills(), args[0])
		if err != nil {
			return err
		}
		return a.splitSkill(c.Context(), skill)
	}
	return c
}

func (a *app) splitSkill(ctx context.Context, skill *skills.Installed) error {
	split, changes, err := skill.Split()
	if err != nil {
		return err
	}
	if err := a.review(ctx, "Split "+skill.Name+" like this?", changes); err != nil {
		return err
	}
	done, err := a.apply(ctx, changes...)
	if err != nil {
		return err
	}
	defer a.notePinned(skill, done)
	size := fmt.Sprintf("%s of %s characters", commas(split.Length), humanize.Comma(host.MaxActivation))
	switch {
	case a.json:
		return a.Out.JSON(struct {
			outcome
			Size  int           `json:"size"`
			Moved []skills.Part `json:"moved"`
		}{done, split.Length, split.Parts})
	case len(split.Parts) == 0:
		a.Out.Line("%s fits already: %s. Nothing to change.", skill.Name, size)
	case split.Parts[0].Title == "":
		a.printOutcome(done, fmt.Sprintf("Moved the end of %s, as moving its sections was not enough; it now has %s.", skill.Name, size))
	default:
		a.printOutcome(done, fmt.Sprintf("Moved %s; %s now has %s.", diag.Count(len(split.Parts), "section"), skill.Name, size))
	}
	return nil
}

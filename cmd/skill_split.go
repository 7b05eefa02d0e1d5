package cmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/skillops"
	"clinectl/internal/ui"
	"clinectl/skills"
)

func skillSplitCommand(a *app) *cobra.Command {
	c := a.writes(&cobra.Command{
		Use:   "split NAME|PATH... | --all",
		Short: "Make an over-long skill fit, and keep its procedure",
		Long: `Cline cuts the middle out of a skill that is over 8,000 characters. This moves
examples, references and troubleshooting to files in the skill's docs/. If that
is not enough, the skill keeps its beginning and continues in a file. No line is
lost. On a terminal you can change the choice, and are asked after the diff.`,
		Example: `  clinectl skill split deploy --dry-run
  clinectl skill split skills/pdf --keep 'Quick Reference' --move Setup
  clinectl skill split --all`,
	})
	options := skillops.SplitOptions{Ask: a.askSplit}
	a.findsSkills(c, &options.Filter, 0)
	c.Flags().StringArrayVar(&options.Move, "move", nil, "move the section with this `HEADING`; may be repeated")
	c.Flags().StringArrayVar(&options.Keep, "keep", nil, "keep the section with this `HEADING` in SKILL.md; may be repeated")
	all := c.Flags().Bool("all", false, "split each of the project's skills that Cline cuts, or with --global of yours")
	c.RunE = func(c *cobra.Command, names []string) error {
		if *all == (len(names) > 0) {
			return diag.Usage("NAME is missing, or stands beside --all: %s", c.UseLine())
		}
		options.Names = names
		splits, err := a.skills().Split(c.Context(), options)
		if err != nil {
			return err
		}
		return a.reportSplits(splits)
	}
	return c
}

// askSplit lets the person tick other sections than those that a split would move.
func (a *app) askSplit(ctx context.Context, skill *skills.Installed) (skills.Choice, error) {
	proposed, _, err := skill.Split(skills.Choice{})
	headings := skill.Headings()
	if err != nil || len(proposed.Parts) == 0 || len(headings) == 0 {
		return skills.Choice{}, err
	}
	menu := ui.Menu{Title: "Which sections of " + skill.Name + " should move to files?"}
	for _, heading := range headings {
		moves := slices.ContainsFunc(proposed.Parts, func(part skills.Part) bool { return part.Title == heading.Title })
		label := strings.Repeat("#", heading.Level) + " " + heading.Title
		menu.Options = append(menu.Options, ui.Option{Label: label, Detail: commas(heading.Length), Ticked: moves})
	}
	choose := func(ticked []int) (choice skills.Choice) {
		for i, heading := range headings {
			if slices.Contains(ticked, i) {
				choice.Move = append(choice.Move, heading.Title)
			} else if menu.Options[i].Ticked {
				choice.Keep = append(choice.Keep, heading.Title)
			}
		}
		return choice
	}
	menu.Total = func(ticked []int) string {
		split, _, err := skill.Split(choose(ticked))
		if err != nil {
			return "It cannot fit like this."
		}
		return describeSplit(skillops.Split{Name: skill.Name, Size: split.Length, Moved: split.Parts})
	}
	ticked, err := a.SelectMany(ctx, menu)
	return choose(ticked), err
}

func (a *app) reportSplits(splits skillops.Splits) error {
	defer a.printNotes(splits.Result)
	done := skillOutcome(splits.Result)
	first := skillops.Split{Moved: []skills.Part{}}
	if len(splits.Skills) > 0 {
		first = splits.Skills[0]
	}
	switch {
	case a.json:
		return a.Out.JSON(struct {
			outcome
			skillops.Split
			Skills []skillops.Split `json:"skills"`
		}{done, first, splits.Skills})
	case len(splits.Skills) != 1:
		a.printOutcome(done, "Split "+diag.Count(len(splits.Skills), "skill")+".")
		for _, split := range splits.Skills {
			a.Out.Line("%s", describeSplit(split))
		}
	case len(done.Changes) == 0:
		a.Out.Line("%s Nothing to change.", describeSplit(first))
	default:
		a.printOutcome(done, describeSplit(first))
	}
	return nil
}

func describeSplit(split skillops.Split) string {
	size := fmt.Sprintf("%s of %s characters", commas(split.Size), commas(host.MaxActivation))
	sections := slices.DeleteFunc(slices.Clone(split.Moved), func(part skills.Part) bool { return part.Title == "" })
	moved := diag.Count(len(sections), "section")
	switch {
	case len(split.Moved) == 0:
		return fmt.Sprintf("%s fits already: %s.", split.Name, size)
	case len(sections) == 0:
		moved = "the end"
	case len(sections) < len(split.Moved):
		moved += " and the end"
	}
	return fmt.Sprintf("Moved %s; %s now has %s.", moved, split.Name, size)
}

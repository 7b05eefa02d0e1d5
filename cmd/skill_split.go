package cmd

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/skillsrc"
	"clinectl/internal/store"
	"clinectl/internal/ui"
	"clinectl/platform"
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
	finder := a.findsSkills(c, 0)
	var choice skills.Choice
	c.Flags().StringArrayVar(&choice.Move, "move", nil, "move the section with this `HEADING`; may be repeated")
	c.Flags().StringArrayVar(&choice.Keep, "keep", nil, "keep the section with this `HEADING` in SKILL.md; may be repeated")
	all := c.Flags().Bool("all", false, "split each of the project's skills that Cline cuts, or with --global of yours")
	c.RunE = func(c *cobra.Command, names []string) error {
		if *all == (len(names) > 0) {
			return diag.Usage("NAME is missing, or stands beside --all: %s", c.UseLine())
		}
		found, err := finder.toSplit(names)
		if err == nil {
			err = skills.CheckChoice(found, choice)
		}
		if err == nil && len(found) == 1 && a.canAsk() && len(choice.Move)+len(choice.Keep) == 0 {
			choice, err = a.askSplit(c.Context(), found[0])
		}
		if err != nil {
			return err
		}
		return a.splitSkills(c.Context(), found, choice)
	}
	return c
}

// toSplit takes any path too, as in a repository of skills. No names mean all that are cut and not pinned.
func (f *skillFinder) toSplit(names []string) (found []*skills.Installed, _ error) {
	inventory := f.scanSkills()
	if f.project = f.project || len(names) == 0 && !f.global; len(names) == 0 {
		return slices.DeleteFunc(f.narrow(inventory).Distinct().Skills, func(skill *skills.Installed) bool {
			if skill.Truncated() && skillsrc.Pinned(skill.Root()) {
				f.note("%s is pinned, so it stays as it is. The model can read it whole after: clinectl skill index", skill.Name)
			}
			return !skill.Truncated() || skillsrc.Pinned(skill.Root())
		}), nil
	}
	for _, name := range names {
		skill, err := f.find(inventory, name)
		if err != nil {
			if skill = cmp.Or(skills.Open(f.env.Abs(name)), skills.Open(f.env.Abs(filepath.Join("skills", name)))); skill == nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(found, func(other *skills.Installed) bool { return platform.SameFile(other.Path, skill.Path) }) {
			found = append(found, skill)
		}
	}
	return found, nil
}

// askSplit lets the person tick other sections than those that a split would move.
func (a *app) askSplit(ctx context.Context, skill *skills.Installed) (skills.Choice, error) {
	proposed, _, err := skill.Split()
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
		split, _, err := skill.SplitAs(choose(ticked))
		if err != nil {
			return "It cannot fit like this."
		}
		return describeSplit(skill.Name, split)
	}
	ticked, err := a.SelectMany(ctx, menu)
	return choose(ticked), err
}

type splitJSON struct {
	Name  string        `json:"name"`
	Size  int           `json:"size"`
	Moved []skills.Part `json:"moved"`
}

func (a *app) splitSkills(ctx context.Context, found []*skills.Installed, choice skills.Choice) error {
	var changes []store.Change
	var summaries []string
	splits := []splitJSON{}
	for _, skill := range found {
		split, own, err := skill.SplitAs(choice)
		if err != nil {
			return err
		}
		changes, summaries = append(changes, own...), append(summaries, describeSplit(skill.Name, split))
		splits = append(splits, splitJSON{skill.Name, split.Length, split.Parts})
	}
	if err := a.review(ctx, "Split like this?", changes); err != nil {
		return err
	}
	done, err := a.apply(ctx, changes...)
	if err != nil {
		return err
	}
	for _, skill := range found {
		defer a.notePinned(skill, done)
	}
	switch {
	case a.json:
		return a.Out.JSON(struct {
			outcome
			splitJSON             // the first of Skills
			Skills    []splitJSON `json:"skills"`
		}{done, append(splits, splitJSON{Moved: []skills.Part{}})[0], splits})
	case len(found) == 1 && len(done.Changes) == 0:
		a.Out.Line("%s Nothing to change.", summaries[0])
	case len(found) == 1:
		a.printOutcome(done, summaries[0])
	default:
		a.printOutcome(done, "Split "+diag.Count(len(found), "skill")+".")
		a.Out.Block("", diag.Plain.Of(strings.Join(summaries, "\n")))
	}
	return nil
}

func describeSplit(name string, split skills.Split) string {
	size := fmt.Sprintf("%s of %s characters", commas(split.Length), commas(host.MaxActivation))
	sections := slices.DeleteFunc(slices.Clone(split.Parts), func(part skills.Part) bool { return part.Title == "" })
	moved := diag.Count(len(sections), "section")
	switch {
	case len(split.Parts) == 0:
		return fmt.Sprintf("%s fits already: %s.", name, size)
	case len(sections) == 0:
		moved = "the end"
	case len(sections) < len(split.Parts):
		moved += " and the end"
	}
	return fmt.Sprintf("Moved %s; %s now has %s.", moved, name, size)
}

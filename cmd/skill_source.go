package cmd

import (
	"context"
	"strings"

	"github.com/clipperhouse/displaywidth"
	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/skillops"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/ui"
)

func skillSourceCommands(a *app) []*cobra.Command {
	return []*cobra.Command{skillAddCommand(a), skillSyncCommand(a), skillOutdatedCommand(a), skillUpdateCommand(a)}
}

func skillAddCommand(a *app) *cobra.Command {
	options := skillops.AddOptions{Choose: a.chooseOffers}
	var list bool
	c := a.writes(&cobra.Command{
		Use: "add SOURCE", Aliases: []string{"install"},
		Short: "Install skills from a repository or a folder, and pin them",
		Long: `Install skills from a git URL, owner/repo on GitHub, a GitHub link to a folder, or a local folder.
It uses your own git and its credentials. Each skill is linted first, its scripts are pointed out,
and nothing from the source is run.

The source, commit and content hash go into .cline/skills.lock.json. Commit that file, and
"clinectl skill sync" gives a teammate the same skills.
Given the skills-lock.json of "npx skills", it takes over the skills named there.`,
		Example: `  clinectl skill add anthropics/skills --list
  clinectl skill add anthropics/skills --skill pdf
  clinectl skill add https://github.com/anthropics/skills/tree/main/skills/pdf
  clinectl skill add git@example.com:team/skills.git --all --ref v2
  clinectl skill add ../shared/deploy
  clinectl skill add skills-lock.json`,
		Args: wantArgs(1, "SOURCE"),
		RunE: func(c *cobra.Command, args []string) error {
			options.Source = args[0]
			if list {
				return a.listOffers(c.Context(), options)
			}
			installed, err := a.skills().Add(c.Context(), options)
			if err == nil {
				err = a.reportInstalled(installed, "Installed")
			}
			if err != nil || a.json {
				return err
			}
			return a.offerIndex(c.Context(), options.Global)
		},
	})
	flags := c.Flags()
	flags.StringSliceVarP(&options.Skills, "skill", "s", nil, "install the skill with this `NAME` or path; may be repeated")
	flags.BoolVar(&options.All, "all", false, "install every skill in the source")
	flags.BoolVar(&list, "list", false, "list what the source offers, and install nothing")
	flags.StringVar(&options.Ref, "ref", "", "take this branch, tag or commit `REF`, and follow it on update")
	flags.BoolVarP(&options.Global, "global", "g", false, "install for all your projects")
	flags.BoolVar(&options.Force, "force", false, "replace a skill of the same name, and install despite lint errors")
	c.MarkFlagsMutuallyExclusive("skill", "all", "list")
	return c
}

func (a *app) listOffers(ctx context.Context, options skillops.AddOptions) error {
	offers, err := a.skills().Offers(ctx, options)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.Out.JSON(map[string]skillsrc.Offers{"skills": offers})
	}
	printOffers(a.Out, offers)
	return nil
}

func printOffers(out diag.Printer, offers skillsrc.Offers) {
	rows := make([][]diag.Styled, len(offers))
	for i, offer := range offers {
		rows[i] = []diag.Styled{diag.Bold.Of(offer.Name), diag.Dim.Of(offer.Path), diag.Plain.Of(offerSummary(offer))}
	}
	out.Table([]string{"name", "path", "description"}, rows)
}

func offerSummary(offer skillsrc.Offer) string {
	const width = 120
	return displaywidth.TruncateString(strings.Join(strings.Fields(offer.Description), " "), width, "…")
}

func (a *app) chooseOffers(ctx context.Context, offers skillsrc.Offers) (skillsrc.Offers, error) {
	if names := offers.Names(); !a.canAsk() {
		printOffers(a.Err, offers)
		return nil, diag.Usage("the source offers %d skills: %s", len(names), diag.SomeOf(names)).
			WithHint("choose with --skill NAME, or take them all with --all")
	}
	menu := ui.Menu{Title: "Which skills?"}
	for _, offer := range offers {
		menu.Options = append(menu.Options, ui.Option{Label: offer.Name, Detail: offerSummary(offer)})
	}
	ticked, err := a.SelectMany(ctx, menu)
	if err != nil {
		return nil, err
	}
	if len(ticked) == 0 {
		return nil, diag.Refuse("no skill was chosen; nothing was changed").WithHint("tick at least one, or give --skill NAME")
	}
	paths := make([]string, len(ticked))
	for i, index := range ticked {
		paths[i] = "./" + offers[index].Path
	}
	return offers.Pick(paths)
}

// reportInstalled prints the result of add and update.
func (a *app) reportInstalled(installed skillops.Installed, verb string) error {
	defer a.printNotes(installed.Result)
	done := skillOutcome(installed.Result)
	plan := installed.Plan
	if a.json {
		return a.Out.JSON(struct {
			outcome
			Skills []skillsrc.Install `json:"skills"`
		}{done, plan.Skills})
	}
	summary := verb + " " + diag.SomeOf(plan.Names())
	if len(plan.Skills) == 1 {
		summary += " from " + plan.Skills[0].String()
	}
	done.Findings = nil // they were shown before the question
	a.printOutcome(done, summary+".")
	return nil
}

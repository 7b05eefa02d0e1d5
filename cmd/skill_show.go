package cmd

import (
	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/skillops"
)

func skillShowCommand(a *app) *cobra.Command {
	c := a.reveals(&cobra.Command{
		Use:   "show NAME",
		Short: "Show one skill: who loads it, and what the model gets",
		Example: `  clinectl skill show deploy
  clinectl skill show deploy --as-model
  clinectl skill show deploy --project --json`,
		Args: wantArgs(1, "NAME"),
	})
	var filter skillops.Filter
	a.findsSkills(c, &filter, 1)
	asModel := c.Flags().Bool("as-model", false, "print what the model gets before and after it picks the skill")
	c.RunE = func(_ *cobra.Command, args []string) error {
		if *asModel {
			return a.showAsModel(filter, args[0])
		}
		detail, err := a.skills().Show(filter, args[0])
		if err != nil {
			return err
		}
		if a.json {
			return a.Out.JSON(struct {
				skillJSON
				skillops.Detail
			}{a.describeSkill(detail.Skill), detail})
		}
		a.printSkill(detail)
		return nil
	}
	return c
}

func (a *app) showAsModel(filter skillops.Filter, name string) error {
	view, err := a.skills().ShowAsModel(filter, name)
	if !a.reveal {
		view.After = redact.MaskTokens(view.After)
	}
	switch {
	case err != nil:
		return err
	case a.json:
		return a.Out.JSON(view)
	}
	a.Out.Line("%s", diag.Bold.Of("Before it picks the skill, in the skills tool:"))
	a.Out.Block("", diag.Plain.Of(view.Before))
	if view.Index != "" {
		a.Out.Line("\n%s", diag.Bold.Of("And in the skill index:"))
		a.Out.Block("", diag.Plain.Of(view.Index))
	}
	a.Out.Line("\n%s", diag.Bold.Of("After it picks the skill:"))
	a.Out.Block("", diag.Plain.Of(view.After))
	if view.Index == "" {
		a.Note("the name is all that the model chooses by. Give it the description and folder with: clinectl skill index")
	}
	return nil
}

func (a *app) printSkill(detail skillops.Detail) {
	skill := detail.Skill
	var rows [][]diag.Styled
	row := func(label string, value diag.Styled) { rows = append(rows, []diag.Styled{diag.Dim.Of(label), value}) }
	row("path", diag.Plain.Of(a.env.Short(skill.Path)))
	row("scope", diag.Plain.Of(string(skill.Dir.Scope)))
	row("loaded by", loadedBy(skill))
	row("size", skillSize(skill))
	row("state", a.skillState(skill))
	for _, path := range detail.Shadows {
		row("shadows", diag.Yellow.Of(a.env.Short(path)))
	}
	if detail.Pin != nil {
		row("source", diag.Plain.Of(a.maskedText(detail.Pin.String())))
	}
	if len(detail.Files) > 0 {
		row("files", diag.Plain.Of(diag.SomeOf(detail.Files)))
	}
	out := a.Out
	out.Width = 0 // a cut path is of no use
	out.Line("%s", diag.Bold.Of(skill.Name))
	out.Prose("  ", diag.Plain.Of(a.maskedText(skill.Description)))
	out.Line("")
	out.Table(nil, rows)
	if len(detail.Findings) > 0 {
		out.Line("")
		out.Findings(detail.Findings)
	}
}

package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"clinectl/internal/skillops"
	"clinectl/internal/ui"
	"clinectl/scaffold"
)

func skillNewCommand(a *app) *cobra.Command {
	options := skillops.NewOptions{Ask: a.askNewSkill}
	c := a.writes(&cobra.Command{
		Use: "new [NAME]", Aliases: []string{"create"},
		Short: "Create a skill that every Cline host loads",
		Long: `Create a skill in the project's .cline/skills, or with --global in your own folder.
On a terminal it asks for what is missing.

The templates are basic, workflow, review, and toolkit, which has docs/ and scripts/.
--template also takes a folder, or the name of one in ` + scaffold.TeamTemplates + `. In its files
{{name}}, {{title}}, {{description}} and {{dir}} are filled in.`,
		Example: `  clinectl skill new
  clinectl skill new deploy -d "Deploy to staging. Use when: asked to ship"
  clinectl skill new pdf-forms -d "Fill in PDF forms" -t toolkit --global`,
		Args: wantArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, args []string) error {
			if len(args) > 0 {
				options.Name = args[0]
			}
			created, err := a.skills().New(c.Context(), options)
			if err != nil {
				return err
			}
			return a.reportCreated(created)
		},
	})
	c.Flags().StringVarP(&options.Description, "description", "d", "", "`TEXT` that says what the skill does and when to use it")
	c.Flags().StringVarP(&options.Template, "template", "t", "", "start from this template: its `NAME` or folder (default basic)")
	c.Flags().BoolVarP(&options.Global, "global", "g", false, "create it for all your projects")
	completeFlag(c, "template", func() (names []string) {
		for _, template := range scaffold.SkillTemplates(a.env) {
			names = append(names, template.Name)
		}
		return names
	})
	return c
}

func (a *app) reportCreated(created skillops.Created) error {
	done := skillOutcome(created.Result)
	if a.json {
		defer a.printNotes(created.Result)
		return a.Out.JSON(struct {
			outcome
			Name string `json:"name"`
			Path string `json:"path"`
		}{done, created.Name, created.Path})
	}
	a.printOutcome(done, "Created the skill "+created.Name+".")
	if !done.DryRun {
		a.Err.Line("Write its instructions with: %s", created.EditCommand)
		if created.IndexCommand != "" {
			a.Note("the name matters: the model chooses a skill by its name alone, until you run: " + created.IndexCommand)
		}
	}
	a.printNotes(created.Result)
	return nil
}

func (a *app) askNewSkill(ctx context.Context, options *skillops.NewOptions, checkName func(string) error) error {
	for _, step := range []struct {
		answer   *string
		question ui.Question
	}{
		{&options.Name, ui.Question{Title: "Name", Check: checkName,
			Help: "Newer hosts choose a skill by its name alone, so make it telling."}},
		{&options.Description, ui.Question{Title: "Description", Check: skillops.CheckDescription,
			Help: "What it does, and when to use it."}},
	} {
		if *step.answer != "" {
			continue
		}
		var err error
		if *step.answer, err = a.Input(ctx, step.question); err != nil {
			return err
		}
		a.Answered(step.question.Title, *step.answer)
	}
	if options.Template != "" {
		return nil
	}
	menu := ui.Menu{Title: "Template"}
	for _, template := range scaffold.SkillTemplates(a.env) {
		menu.Options = append(menu.Options, ui.Option{Label: template.Name, Detail: template.Summary})
	}
	chosen, err := a.Select(ctx, menu)
	if err == nil {
		options.Template = menu.Options[chosen].Label
	}
	return err
}

package cmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/skillsrc"
	"clinectl/internal/ui"
	"clinectl/scaffold"
	"clinectl/skills"
)

type skillNewOptions struct {
	name, description, template string
	global                      bool
}

func skillNewCommand(a *app) *cobra.Command {
	var options skillNewOptions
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
				options.name = args[0]
			}
			return a.newSkill(c.Context(), options)
		},
	})
	c.Flags().StringVarP(&options.description, "description", "d", "", "`TEXT` that says what the skill does and when to use it")
	c.Flags().StringVarP(&options.template, "template", "t", "", "start from this template: its `NAME` or folder (default basic)")
	c.Flags().BoolVarP(&options.global, "global", "g", false, "create it for all your projects")
	completeFlag(c, "template", func() (names []string) {
		for _, template := range scaffold.SkillTemplates(a.env) {
			names = append(names, template.Name)
		}
		return names
	})
	return c
}

func (a *app) newSkill(ctx context.Context, options skillNewOptions) error {
	shelf, err := a.shelf(options.global)
	if err != nil {
		return err
	}
	if err := a.completeSkillOptions(ctx, &options, shelf); err != nil {
		return err
	}
	skill := scaffold.Skill{Folder: shelf.Folder(options.name), Scope: shelf.Scope, Description: options.description}
	if skill.Template, err = scaffold.FindSkillTemplate(a.env, cmp.Or(options.template, scaffold.DefaultSkillTemplate)); err != nil {
		return err
	}
	tree, err := skill.Tree()
	if err != nil {
		return err
	}
	path := filepath.Join(skill.Folder, host.SkillFileName)
	findings, err := a.lintSkill(path, tree[host.SkillFileName].Data, tree)
	if err != nil {
		return err
	}
	if diag.Fails(findings, true) {
		return diag.Explained{Err: diag.Refuse("the new skill would not pass lint --strict; nothing was changed").
			WithHint("change the description or the template"), Findings: findings}
	}
	done, err := a.apply(ctx, skill.Change())
	if err != nil {
		return err
	}
	done.Findings = findings
	if a.json {
		err = a.Out.JSON(struct {
			outcome
			Name string `json:"name"`
			Path string `json:"path"`
		}{done, options.name, path})
	} else if a.printOutcome(done, "Created the skill "+options.name+"."); !a.dryRun {
		a.Err.Line("Write its instructions with: %s", shelf.Command("edit", options.name))
		if index := a.indexOf(shelf); index.Read() == nil {
			a.note("the name matters: the model chooses a skill by its name alone, until you run: %s", index.Command())
		}
	}
	a.noteShadows(skill.Folder)
	return err
}

// completeSkillOptions asks for what is missing, and checks it all.
func (a *app) completeSkillOptions(ctx context.Context, options *skillNewOptions, shelf skillsrc.Shelf) error {
	if err := skills.CheckName(options.name); options.name != "" && err != nil {
		return diag.Usage("%w", err)
	}
	if a.canAsk() && (options.name == "" || options.description == "") {
		if err := a.askSkillOptions(ctx, options, shelf); err != nil {
			return err
		}
	}
	switch {
	case options.name == "":
		return diag.Usage("NAME is missing").WithHint("give it, as in: clinectl skill new NAME --description TEXT")
	case options.description == "":
		return diag.Usage("--description is missing").WithHint("say what the skill does and when to use it: --description TEXT")
	}
	if err := cmp.Or(skills.CheckName(options.name), skills.CheckField("description", options.description)); err != nil {
		return diag.Usage("%w", err)
	}
	return nil
}

func (a *app) askSkillOptions(ctx context.Context, options *skillNewOptions, shelf skillsrc.Shelf) error {
	for _, step := range []struct {
		answer   *string
		question ui.Question
	}{
		{&options.name, ui.Question{Title: "Name", Help: "Newer hosts choose a skill by its name alone, so make it telling.",
			Check: func(name string) error {
				if _, err := os.Lstat(shelf.Folder(name)); err == nil && name != "" {
					return fmt.Errorf("%s already exists", a.env.Short(shelf.Folder(name)))
				}
				return skills.CheckName(name)
			}}},
		{&options.description, ui.Question{Title: "Description", Help: "What it does, and when to use it.", Check: func(text string) error {
			return skills.CheckField("description", text)
		}}},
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
	if options.template != "" {
		return nil
	}
	menu := ui.Menu{Title: "Template"}
	for _, template := range scaffold.SkillTemplates(a.env) {
		menu.Options = append(menu.Options, ui.Option{Label: template.Name, Detail: template.Summary})
	}
	chosen, err := a.Select(ctx, menu)
	if err == nil {
		options.template = menu.Options[chosen].Label
	}
	return err
}

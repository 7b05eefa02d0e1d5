package cmd

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/repoinit"
	"clinectl/scaffold"
	"clinectl/skills"
)

type initFlags struct {
	repoinit.Options
	fix, noHook, noCI bool
}

func initCommands(a *app) []*cobra.Command {
	var f initFlags
	c := a.writes(&cobra.Command{
		Use:   "init",
		Short: "Set a repository up for a team",
		Long: `Set a repository up for a team: .cline/mcp.json, a first skill if you want one,
a pre-commit hook and a GitHub Actions workflow that run clinectl lint.

With --repo-url the hook and the workflow install clinectl from there; without
it they use the one on PATH. What is already set up stays as it is.`,
		Example: `  clinectl init
  clinectl init --yes --skill deploy --description "Deploy the app. Use when asked to release."
  clinectl init --repo-url https://git.example.com/tools/clinectl.git --fix
  clinectl init --no-ci --dry-run`,
		Args:              wantArgs(0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(c *cobra.Command, _ []string) error { return a.initProject(c.Context(), f) },
	})
	flags := c.Flags()
	flags.StringVar(&f.Skill, "skill", "", "create a first skill with this `NAME`")
	flags.StringVar(&f.Description, "description", "", "the `TEXT` that says what that skill does and when to use it")
	flags.StringVar(&f.Origin.URL, "repo-url", "", "the git `URL` that the hook and CI install clinectl from")
	flags.StringVar(&f.Origin.Rev, "rev", "", "the tag or `COMMIT` to install (default: the repository's newest commit)")
	flags.BoolVar(&f.fix, "fix", false, "make the hook repair what it can, as well as report")
	flags.BoolVar(&f.noHook, "no-hook", false, "add no pre-commit hook")
	flags.BoolVar(&f.noCI, "no-ci", false, "add no workflow")
	c.MarkFlagsMutuallyExclusive("fix", "no-hook")
	return []*cobra.Command{c}
}

func (a *app) initProject(ctx context.Context, f initFlags) error {
	root, ok := a.env.ProjectRoot()
	if !ok {
		return diag.Refuse("the home folder is not a project; nothing was changed").WithHint("run this in a repository, or name one with -C DIR")
	}
	if err := repoinit.CheckOrigin(f.Origin); err != nil {
		return err
	}
	repository := repoinit.Inspect(root)
	if a.canAsk() {
		if err := a.askInit(ctx, repository, &f); err != nil {
			return err
		}
	}
	options, err := f.options()
	if err == nil {
		err = repository.CheckLinks(options)
	}
	if err != nil {
		return err
	}
	plan := repository.Plan(ctx, options)
	done, err := a.apply(ctx, plan.Changes...)
	if err != nil {
		return err
	}
	if a.json {
		return a.Out.JSON(struct {
			outcome
			Next []string `json:"next"`
		}{done, diag.List(plan.Next)})
	}
	a.printOutcome(done, "Set the repository up.")
	for _, step := range plan.Next {
		a.Err.Line("%s %s", diag.Cyan.Of("next:"), step)
	}
	return nil
}

// askInit asks about each part that the repository lacks and the flags leave open.
func (a *app) askInit(ctx context.Context, has repoinit.Repository, f *initFlags) (err error) {
	wantSkill := f.Skill != "" || f.Description != ""
	if !wantSkill && !has.HasSkills {
		wantSkill, err = a.Confirm(ctx, "Create a first skill?", false)
	}
	if err == nil && wantSkill && f.Skill == "" {
		f.Skill, err = a.Ask(ctx, "Name of the skill", "", skills.CheckName)
	}
	if err == nil && wantSkill && f.Description == "" {
		f.Description, err = a.Ask(ctx, "What does it do, and when should Cline use it?", "", checkSkillDescription)
	}
	var agreed bool
	if err == nil && !has.HasHook && !f.noHook && !f.fix {
		agreed, err = a.Confirm(ctx, "Lint before each commit, with pre-commit?", true)
		f.noHook = !agreed
	}
	if err == nil && !has.HasCI && !f.noCI {
		agreed, err = a.Confirm(ctx, "Lint in GitHub Actions?", true)
		f.noCI = !agreed
	}
	return err
}

func checkSkillDescription(text string) error { return skills.CheckField("description", text) }

func (f initFlags) options() (repoinit.Options, error) {
	o := f.Options
	o.CI = !f.noCI
	if f.fix {
		o.Hook = scaffold.FixHook
	} else if !f.noHook {
		o.Hook = scaffold.LintHook
	}
	if (o.Skill == "") != (o.Description == "") {
		return o, diag.Usage("a first skill needs both --skill NAME and --description TEXT")
	}
	if o.Skill != "" {
		if err := cmp.Or(skills.CheckName(o.Skill), checkSkillDescription(o.Description)); err != nil {
			return o, diag.Usage("%w", err)
		}
	}
	return o, nil
}

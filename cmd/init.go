package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/repoinit"
	"clinectl/internal/servers"
	"clinectl/internal/skillops"
	"clinectl/skills"
)

func initCommands(a *app) []*cobra.Command {
	var options repoinit.Options
	c := a.writes(&cobra.Command{
		Use:   "init",
		Short: "Set a repository up for a team",
		Long: `Set a repository up for a team: .cline/mcp.json, a first skill if you want one,
a pre-commit hook and a GitHub Actions workflow that run clinectl lint.

They get clinectl from --repo-url, from the project's npm dependencies if it is
among them, or else from PATH. What is already set up stays as it is.

It notices .mcp.json, .claude/skills and skills-lock.json, and offers to take
them over.`,
		Example: `  clinectl init
  clinectl init --yes --skill deploy --description "Deploy the app"
  clinectl init --repo-url https://git.example.com/tools/clinectl.git --fix
  clinectl init --no-ci --dry-run`,
		Args:              wantArgs(0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(c *cobra.Command, _ []string) error { return a.initProject(c.Context(), options) },
	})
	flags := c.Flags()
	flags.StringVar(&options.Skill, "skill", "", "create a first skill with this `NAME`")
	flags.StringVar(&options.Description, "description", "", "the `TEXT` that says what that skill does and when to use it")
	flags.StringVar(&options.Origin.URL, "repo-url", "", "the git `URL` that the hook and CI install clinectl from")
	flags.StringVar(&options.Origin.Rev, "rev", "", "the tag or `COMMIT` to install (default: the repository's newest commit)")
	flags.BoolVar(&options.Fix, "fix", false, "make the hook repair what it can, as well as report")
	flags.BoolVar(&options.NoHook, "no-hook", false, "add no pre-commit hook")
	flags.BoolVar(&options.NoCI, "no-ci", false, "add no workflow")
	flags.BoolVar(&options.NPM, "npm", false, "make the hook and CI use clinectl as an npm dev dependency")
	flags.BoolVar(&options.Adopt, "adopt", false, "take over the servers and skills that other tools keep here")
	c.MarkFlagsMutuallyExclusive("npm", "repo-url")
	c.MarkFlagsMutuallyExclusive("fix", "no-hook")
	return []*cobra.Command{c}
}

func (a *app) initProject(ctx context.Context, options repoinit.Options) error {
	if a.json && options.Adopt {
		return diag.Usage("--adopt runs several commands, so it cannot go with --json")
	}
	run := repoinit.Init{Skills: a.skills(), Servers: a.manager(), Ask: a.askInit}
	result, err := run.SetUp(ctx, options)
	if err != nil {
		return err
	}
	if a.json {
		return a.Out.JSON(struct {
			outcome
			Next []string `json:"next"`
		}{newOutcome(result.Outcome, run.Skills.MissingIndex(false)), diag.List(result.Next)})
	}
	a.printOutcome(skillOutcome(result.Result), "Set the repository up.")
	if err := run.Adopt(ctx, result.Adoptions, options.Adopt, adoptionPrinter{a}); err != nil {
		return err
	}
	if err := a.offerIndex(ctx, false); err != nil {
		return err
	}
	for _, step := range result.Next {
		a.Err.Line("%s %s", diag.Cyan.Of("next:"), step)
	}
	return nil
}

// adoptionPrinter is a repoinit.Printer.
type adoptionPrinter struct{ *app }

func (p adoptionPrinter) Imported(imported servers.Imported) error { return p.reportImported(imported) }

func (p adoptionPrinter) Pinned(pinned skillops.Installed) error {
	return p.reportInstalled(pinned, "Installed")
}

func (p adoptionPrinter) Linked(result skillops.Result, count int) {
	if result.DryRun {
		p.printOutcome(skillOutcome(result), "")
	} else { // with no line for each, as there may be hundreds
		p.Out.Line("%s Linked %s into .agents/skills.", diag.Green.Of("✓"), diag.Count(count, "skill"))
	}
}

// askInit asks about each part that the repository lacks and the flags leave open.
func (a *app) askInit(ctx context.Context, has repoinit.Repository, options *repoinit.Options) (err error) {
	wantSkill := options.Skill != "" || options.Description != ""
	if !wantSkill && !has.HasSkills {
		wantSkill, err = a.Confirm(ctx, "Create a first skill?", false)
	}
	if err == nil && wantSkill && options.Skill == "" {
		options.Skill, err = a.Ask(ctx, "Name of the skill", "", skills.CheckName)
	}
	if err == nil && wantSkill && options.Description == "" {
		options.Description, err = a.Ask(ctx, "What does it do, and when should Cline use it?", "", skillops.CheckDescription)
	}
	var agreed bool
	if err == nil && !has.HasHook && !options.NoHook && !options.Fix {
		agreed, err = a.Confirm(ctx, "Lint before each commit, with pre-commit?", true)
		options.NoHook = !agreed
	}
	if err == nil && !has.HasCI && !options.NoCI {
		agreed, err = a.Confirm(ctx, "Lint in GitHub Actions?", true)
		options.NoCI = !agreed
	}
	return err
}

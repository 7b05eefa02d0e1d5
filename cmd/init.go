package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/repoinit"
	"clinectl/internal/servers"
	"clinectl/internal/skillindex"
	"clinectl/internal/skillsrc"
	"clinectl/scaffold"
	"clinectl/skills"
)

type initFlags struct {
	repoinit.Options
	fix, noHook, noCI, adopt bool
}

func initCommands(a *app) []*cobra.Command {
	var f initFlags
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
	flags.BoolVar(&f.NPM, "npm", false, "make the hook and CI use clinectl as an npm dev dependency")
	flags.BoolVar(&f.adopt, "adopt", false, "take over the servers and skills that other tools keep here")
	c.MarkFlagsMutuallyExclusive("npm", "repo-url")
	c.MarkFlagsMutuallyExclusive("fix", "no-hook")
	return []*cobra.Command{c}
}

func (a *app) initProject(ctx context.Context, f initFlags) error {
	root, ok := a.env.ProjectRoot()
	if !ok {
		return diag.Refuse("the home folder is not a project; nothing was changed").
			WithHint("run this in a repository, or name one with -C DIR")
	}
	if a.json && f.adopt {
		return diag.Usage("--adopt runs several commands, so it cannot go with --json")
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
	if err := ctx.Err(); err != nil { // the plan takes an interrupted git for one that cannot read the repository
		return err
	}
	done, err := a.apply(ctx, plan.Changes...)
	if err != nil {
		return err
	}
	adoptions := a.adoptions(ctx, repository)
	for i := 0; !f.adopt && !a.canAsk() && i < len(adoptions); i++ {
		plan.Next = append(plan.Next, adoptions[i].offer+": clinectl init --adopt")
	}
	index := skillindex.At(root)
	if a.json {
		done.Findings = append(done.Findings, index.Missing()...)
		return a.Out.JSON(struct {
			outcome
			Next []string `json:"next"`
		}{done, diag.List(plan.Next)})
	}
	a.printOutcome(done, "Set the repository up.")
	if err = a.adopt(ctx, adoptions, f.adopt); err == nil {
		err = a.offerIndex(ctx, index)
	}
	if err != nil {
		return err
	}
	for _, step := range plan.Next {
		a.Err.Line("%s %s", diag.Cyan.Of("next:"), step)
	}
	return nil
}

// adoption takes over what another tool keeps in the repository. That tool's files go on working.
type adoption struct {
	offer string
	run   func() error
}

func (a *app) adoptions(ctx context.Context, repository repoinit.Repository) (all []adoption) {
	if names := repository.UnsharedServers(); len(names) > 0 {
		opts := servers.ImportOptions{Source: filepath.Join(repository.Root, repoinit.OthersServers)}
		opts.Scope, opts.NoVerify = servers.Project, true
		offer := fmt.Sprintf("Share the %s of %s with Cline", diag.Count(len(names), "server"), repoinit.OthersServers)
		all = append(all, adoption{offer, func() error { return a.importServers(ctx, opts) }})
	}
	if links := repository.LinkSkills(); len(links) > 0 {
		all = append(all, adoption{"Give the extension the " + diag.Count(len(links), "skill") + " of .claude/skills", func() error {
			done, err := a.apply(ctx, links...)
			if err != nil {
				return err
			}
			if done.DryRun {
				return a.report(done, "")
			}
			a.Out.Line("%s Linked %s into .agents/skills.", diag.Green.Of("✓"), diag.Count(len(links), "skill"))
			return nil
		}})
	}
	shelf, _ := skillsrc.ProjectShelf(a.env)
	if foreign, _ := a.heedConfig(shelf.Unadopted()); len(foreign) > 0 {
		all = append(all, adoption{"Pin the skills of " + skillsrc.ForeignLock, func() error {
			return a.adoptSkills(ctx, shelf, foreign[0].Path, false)
		}})
	}
	return all
}

// adopt runs all that was asked for by flag, or else asks about each where it can. --yes alone fetches and accepts nothing.
func (a *app) adopt(ctx context.Context, adoptions []adoption, all bool) (err error) {
	for _, adoption := range adoptions {
		agreed := all
		if !all && a.canAsk() {
			agreed, err = a.Confirm(ctx, adoption.offer+"?", true)
		}
		if agreed {
			err = adoption.run()
		}
		if refusal, ok := errors.AsType[*diag.Error](err); ok && refusal.Exit == diag.ExitRefused && !all {
			a.warn("this part is skipped: "+err.Error(), refusal.Hint) // the other offers do not depend on it
			err = nil
		}
		if err != nil {
			return err
		}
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

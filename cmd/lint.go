package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/watch"
)

func lintCommands(a *app) []*cobra.Command {
	return []*cobra.Command{newLint(a, false, &cobra.Command{
		Short: "Check skills, rules, hooks and settings files as Cline loads them",
		Long: `Check skills, rules, workflows, hooks, subagents, Agent Plugins and MCP settings
files as each Cline host loads them.

A folder is searched for all of these. With no path, lint checks Cline's folders
in the project and in each package of it.
It starts nothing, and changes nothing without --fix.`,
		Example: `  clinectl lint
  clinectl lint --fix
  clinectl lint --write-baseline
  clinectl lint --strict --format github .
  clinectl lint ~/.cline/data/settings/cline_mcp_settings.json`,
	}), hookCommand(a), rulesCommand(a)}
}

func skillLintCommands(a *app) []*cobra.Command {
	return []*cobra.Command{newLint(a, true, &cobra.Command{
		Short: "Check skills as Cline loads them",
		Long: `Check skills as each Cline host loads them.

A folder is searched for SKILL.md files. With no path, the project's skill folders are.`,
		Example: `  clinectl skill lint
  clinectl skill lint --fix .cline/skills/deploy
  clinectl skill lint --watch --host cli`,
	})}
}

// lintRun is one use of lint or skill lint.
type lintRun struct {
	*reporter
	job      lint.Job
	watching bool
}

func newLint(a *app, skillsOnly bool, c *cobra.Command) *cobra.Command {
	run := &lintRun{reporter: a.reportFlags(c)}
	job := &run.job
	flags := c.Flags()
	job.SkillsOnly = skillsOnly
	c.Use = "lint [PATH...]"
	c.Args = wantArgs(-1)
	flags.BoolVar(&job.Fix, "fix", false, "repair what is certain, as one change that undo takes back")
	flags.BoolVar(&job.KeepPinned, "keep-pinned", false, "do not fix a pinned skill even if it is named, as a git hook names every file")
	flags.BoolVar(&job.WriteBaseline, "write-baseline", false, "record today's findings, so that later runs fail only on new ones")
	flags.BoolVar(&job.NoBaseline, "no-baseline", false, "show the findings that the baseline hides too")
	flags.BoolVar(&job.ForCommit, "for-commit", false, "also fail on a credential, a path of one machine and an edited pin")
	flags.BoolVar(&run.watching, "watch", false, "check again whenever a file changes")
	c.RunE = func(c *cobra.Command, args []string) error {
		job.Env = a.env
		job.Paths = args
		job.Store = a.command()
		job.Yes = a.yes
		if a.canAsk() && !run.watching {
			job.AskToWiden = run.askToWiden
		}
		switch {
		case job.WriteBaseline && (job.Fix || job.NoBaseline || run.watching):
			return diag.Usage("--write-baseline does not go with --fix, --no-baseline or --watch").
				WithHint("run it by itself, after any fixes")
		case run.watching:
			return a.watch(c.Context(), func() watch.Targets {
				job.Config, _ = run.config() // each round reports this error itself
				return job.Watched(c.Context())
			}, func() error { return run.once(c.Context()) })
		}
		return run.once(c.Context())
	}
	return a.writes(c)
}

func (r *lintRun) once(ctx context.Context) (err error) {
	if r.job.Config, err = r.config(); err != nil {
		return err
	}
	result, err := r.job.Do(ctx)
	if err != nil {
		return err
	}
	return r.print(result, result.Findings, func(out diag.Printer) { r.printText(out, result) })
}

func (r *lintRun) askToWiden(ctx context.Context, findings []diag.Finding) (bool, error) {
	r.Err.Findings(findings)
	return r.Confirm(ctx, "Repair these too? The tools that they list will then run without asking.", false)
}

package cmd

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/skillsrc"
	"clinectl/internal/store"
	"clinectl/internal/watch"
	"clinectl/platform"
)

func lintCommands(a *app) []*cobra.Command {
	return []*cobra.Command{newLint(a, false, &cobra.Command{
		Short: "Check skills and settings files as Cline loads them",
		Long: `Check skills and MCP settings files as each Cline host loads them.

A folder is searched for SKILL.md, cline_mcp_settings.json and .cline/mcp.json.
With no path, lint checks the project's skill folders and its .cline/mcp.json.
It starts nothing, and changes nothing without --fix.`,
		Example: `  clinectl lint
  clinectl lint --fix
  clinectl lint --strict --format github .
  clinectl lint ~/.cline/data/settings/cline_mcp_settings.json`,
	}), rulesCommand(a)}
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
	skillsOnly, fix, keepPinned, watching bool
	named                                 []string
}

func newLint(a *app, skillsOnly bool, c *cobra.Command) *cobra.Command {
	run := &lintRun{reporter: a.reportFlags(c), skillsOnly: skillsOnly}
	c.Use, c.Args = "lint [PATH...]", wantArgs(-1)
	c.Flags().BoolVar(&run.fix, "fix", false, "repair what is certain, as one change that undo takes back")
	c.Flags().BoolVar(&run.keepPinned, "keep-pinned", false, "do not fix a pinned skill even if it is named, as a git hook names every file")
	c.Flags().BoolVar(&run.watching, "watch", false, "check again whenever a file changes")
	c.RunE = func(c *cobra.Command, args []string) error {
		run.named = args
		switch {
		case a.dryRun && !run.fix:
			return diag.Usage("--dry-run previews --fix, which is not given").WithHint("run: %s --fix --dry-run", c.CommandPath())
		case run.watching:
			return a.watch(c.Context(), run.targets, func() error { return run.once(c.Context()) })
		}
		return run.once(c.Context())
	}
	return a.writes(c)
}

func (r *lintRun) linter() (lint.Linter, error) {
	config, err := r.config()
	return lint.Linter{Env: r.env, Config: config, SkillsOnly: r.skillsOnly}, err
}

func (r *lintRun) targets() watch.Targets {
	// Each round reports these errors itself.
	linter, _ := r.linter()
	paths := slices.Clone(r.named)
	if len(paths) == 0 {
		paths, _ = linter.ProjectPaths()
	}
	targets := watch.Targets{Skip: linter.Config.Ignores}
	for _, path := range paths {
		targets.Trees = append(targets.Trees, r.env.Abs(path))
	}
	if path := linter.Config.Path(); path != "" {
		targets.Files = []string{path}
	}
	return targets
}

// lintJSON is the report, and under --fix the files that changed.
type lintJSON struct {
	diag.Report
	Changes []store.Result `json:"changes,omitzero"`
	DryRun  bool           `json:"dryRun,omitempty"`
}

func (r *lintRun) once(ctx context.Context) error {
	linter, err := r.linter()
	paths := r.named
	if err == nil && len(paths) == 0 {
		paths, err = linter.ProjectPaths()
		// A broken link stays, to be reported.
		paths = slices.DeleteFunc(paths, func(path string) bool { _, err := os.Lstat(path); return err != nil && !os.IsPermission(err) })
	}
	if err != nil {
		return err
	}
	var result lintJSON
	if result.Report, err = linter.Run(ctx, paths); err == nil && r.fix {
		result, err = r.repair(ctx, linter, paths, result.Report)
	}
	if err != nil {
		return err
	}
	return r.print(result, result.Findings, func(out diag.Printer) { r.printText(out, result, linter.Config.Hosts) })
}

// repair applies the fixes, and reports what is left; a dry run reports what would be.
func (r *lintRun) repair(ctx context.Context, linter lint.Linter, paths []string, report diag.Report) (lintJSON, error) {
	widen, err := r.mayWiden(ctx, report.Findings)
	if err != nil {
		return lintJSON{}, err
	}
	repairs := linter.Repairs(report, func(f diag.Finding) bool { return (widen || !config.NeedsConsent(f)) && !r.leavesAlone(f.Path) })
	changes := make([]store.Change, len(repairs))
	for i, repair := range repairs {
		changes[i] = repair.Change
	}
	done, err := r.apply(ctx, changes...)
	if err == nil && len(done.Changes) > 0 {
		if r.dryRun {
			linter = linter.After(repairs)
		}
		report, err = linter.Run(ctx, paths)
	}
	return lintJSON{Report: report, Changes: done.Changes, DryRun: done.DryRun}, err
}

// mayWiden asks before fixes that let tools run unasked. Without an answer they are left out, and the others go ahead.
func (r *lintRun) mayWiden(ctx context.Context, findings []diag.Finding) (bool, error) {
	widening := slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool { return !f.Fixable || !config.NeedsConsent(f) })
	if len(widening) == 0 || !r.canAsk() || r.watching || r.dryRun {
		return r.yes, nil
	}
	r.Err.Findings(widening)
	return r.Confirm(ctx, "Repair these too? The tools that they list will then run without asking.", false)
}

// leavesAlone reports whether a file is a pinned skill's that was not named: a fix would count as a local edit of it.
func (r *lintRun) leavesAlone(path string) bool {
	path = r.env.Abs(path)
	folder := filepath.Dir(path)
	return skillsrc.Pinned(folder) && (r.keepPinned || !slices.ContainsFunc(r.named, func(named string) bool {
		return platform.SameFile(r.env.Abs(named), path) || platform.SameFile(r.env.Abs(named), folder)
	}))
}

package cmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/servers/scope"
	"clinectl/internal/skillindex"
	"clinectl/internal/skillsrc"
	"clinectl/internal/store"
	"clinectl/internal/tokens"
	"clinectl/platform"
)

func skillIndexCommand(a *app) *cobra.Command {
	c := a.writes(&cobra.Command{
		Use:   "index",
		Short: "Tell the model each skill's description and folder",
		Long: `Cline's CLI and extension show the model only a skill's name, never its folder,
and cut a long one. This writes one small rule file that mends all three, and
changes no skill. Commit the project's, ` + skillindex.ProjectFile + `.
From then on, every command that changes a skill renews it.`,
		Example: `  clinectl skill index
  clinectl skill index --global
  clinectl skill index --check`,
		Args: wantArgs(0), ValidArgsFunction: cobra.NoFileCompletions,
	})
	global := c.Flags().BoolP("global", "g", false, "index your own skills in place of the project's")
	check := c.Flags().Bool("check", false, "change nothing, and exit 1 if the index is stale or missing")
	remove := c.Flags().Bool("remove", false, "delete the index")
	c.MarkFlagsMutuallyExclusive("check", "remove")
	c.RunE = func(c *cobra.Command, _ []string) error {
		shelf, err := a.shelf(*global)
		switch index := a.indexOf(shelf); {
		case err != nil:
			return err
		case *check:
			return a.checkIndex(index)
		case *remove:
			done, err := a.apply(c.Context(), index.Remove(), scope.ServeIndex(a.env, index.Root, false))
			if err != nil {
				return err
			}
			return a.report(done, "Removed the skill index.")
		default:
			return a.writeIndex(c.Context(), index)
		}
	}
	return c
}

func (a *app) indexOf(shelf skillsrc.Shelf) skillindex.Index {
	if shelf.Scope == platform.ScopeGlobal {
		return skillindex.Global(a.env)
	}
	return skillindex.Here(a.env)[0]
}

func (a *app) checkIndex(index skillindex.Index) error {
	findings := []diag.Finding{index.Absent()}
	if data := index.Read(); data != nil {
		findings = index.Check(store.View{}, data)
	}
	done := outcome{Changes: []store.Result{}, Findings: diag.List(findings), failed: len(findings) > 0}
	if !a.json && !done.failed {
		a.Out.Line("%s The skill index is up to date.", diag.Green.Of("✓"))
		return nil
	}
	return a.report(done, "")
}

func (a *app) writeIndex(ctx context.Context, index skillindex.Index) error {
	changes := []store.Change{index.Write(store.View{})}
	serves, err := a.mayServeIndex(ctx, index)
	if err != nil {
		return err
	}
	if serves {
		changes = append(changes, scope.ServeIndex(a.env, index.Root, true))
	}
	done, err := a.apply(ctx, changes...)
	if err != nil {
		return err
	}
	if !serves && index.Root != "" {
		defer a.note("started in a subfolder, the CLI skips this index. To mend that with a plugin: clinectl skill index --yes")
	}
	return a.report(done, fmt.Sprintf("Wrote the skill index, of about %s tokens.",
		commas(tokens.Estimate(string(index.Render(store.View{}, nil))))))
}

// mayServeIndex asks for the plugin, unless the person has it already.
func (a *app) mayServeIndex(ctx context.Context, index skillindex.Index) (bool, error) {
	if exists, _ := scope.HasPlugin(a.env); index.Root == "" || exists || !a.yes && !a.canAsk() {
		return exists && index.Root != "", nil
	}
	a.Err.Line("Started in a subfolder, the CLI skips a project's rules. To give it the index there, clinectl generates the plugin %s.",
		a.env.Short(scope.PluginPath(a.env)))
	if a.yes || a.dryRun {
		return true, nil
	}
	return a.Confirm(ctx, "Set that up?", true)
}

// offerIndex follows a command that has brought skills.
func (a *app) offerIndex(ctx context.Context, index skillindex.Index) error {
	missing, _ := a.heedConfig(index.Missing())
	if len(missing) == 0 || a.json {
		return nil
	}
	if a.Err.Findings(missing); !a.canAsk() || a.dryRun {
		return nil
	}
	if agreed, err := a.Confirm(ctx, "Write the skill index now?", true); err != nil || !agreed {
		return err
	}
	return a.writeIndex(ctx, index)
}

func (a *app) heedConfig(findings []diag.Finding) ([]diag.Finding, error) {
	config, err := lint.LoadConfig(a.env, allRules())
	return config.Filter(findings), err
}

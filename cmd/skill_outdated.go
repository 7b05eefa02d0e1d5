package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/skillops/skillsrc"
)

func skillOutdatedCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:     "outdated [NAME...]",
		Short:   "Show the newer commits and tags of pinned skills",
		Example: "  clinectl skill outdated",
	}
	global := c.Flags().BoolP("global", "g", false, "look at your global skills instead of the project's")
	c.ValidArgsFunction = a.completePins(global)
	c.RunE = func(c *cobra.Command, names []string) error {
		skillsDir, all, err := a.skills().Outdated(c.Context(), *global, names)
		if err != nil {
			return err
		}
		done := outcome{failed: slices.ContainsFunc(all, func(upstream skillsrc.Upstream) bool { return upstream.Error != "" })}
		if a.json {
			return cmp.Or(a.Out.JSON(map[string][]skillsrc.Upstream{"skills": all}), done.result())
		}
		a.printNews(skillsDir, all)
		return done.result()
	}
	return c
}

func (a *app) printNews(skillsDir skillsrc.SkillsDir, all []skillsrc.Upstream) {
	var rows [][]diag.Styled
	next := ""
	for _, upstream := range all {
		state := diag.Green.Of("up to date")
		switch {
		case upstream.Error != "":
			state = diag.Red.Of("unknown")
			defer a.Err.Error(upstream.Name+": "+upstream.Error, "")
		case upstream.NewestTag != "":
			state = diag.Yellow.Of("newer tag " + upstream.NewestTag)
			next = skillsDir.Command("update", upstream.Name, "--ref", upstream.NewestTag)
		case upstream.Changed:
			state = diag.Yellow.Of(fmt.Sprintf("changed at %.12s", cmp.Or(upstream.NewestCommit, "its source")))
			next = skillsDir.Command("update")
		case upstream.NewestCommit != upstream.Commit:
			state = diag.Plain.Of(fmt.Sprintf("the same at the newer %.12s", upstream.NewestCommit))
		}
		pinned := strings.TrimSpace(fmt.Sprintf("%.20s %.12s", upstream.Ref, upstream.Commit))
		rows = append(rows, []diag.Styled{diag.Bold.Of(upstream.Name), diag.Plain.Of(pinned), state})
	}
	if rows == nil {
		a.Out.Line("No skills are pinned. Add one with: %s", skillsDir.Command("add", "SOURCE"))
		return
	}
	if a.Out.Table([]string{"name", "pinned", "state"}, rows); next != "" {
		a.Out.Line("See the diff with: %s --dry-run", next)
	}
}

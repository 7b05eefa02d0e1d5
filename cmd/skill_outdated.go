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
		shelf, all, err := a.skills().Outdated(c.Context(), *global, names)
		if err != nil {
			return err
		}
		done := outcome{failed: slices.ContainsFunc(all, func(news skillsrc.News) bool { return news.Error != "" })}
		if a.json {
			return cmp.Or(a.Out.JSON(map[string][]skillsrc.News{"skills": all}), done.result())
		}
		a.printNews(shelf, all)
		return done.result()
	}
	return c
}

func (a *app) printNews(shelf skillsrc.Shelf, all []skillsrc.News) {
	var rows [][]diag.Styled
	next := ""
	for _, news := range all {
		state := diag.Green.Of("up to date")
		switch {
		case news.Error != "":
			state = diag.Red.Of("unknown")
			defer a.Err.Error(news.Name+": "+news.Error, "")
		case news.NewestTag != "":
			state = diag.Yellow.Of("newer tag " + news.NewestTag)
			next = shelf.Command("update", news.Name, "--ref", news.NewestTag)
		case news.Changed:
			state = diag.Yellow.Of(fmt.Sprintf("changed at %.12s", cmp.Or(news.NewestCommit, "its source")))
			next = shelf.Command("update")
		case news.NewestCommit != news.Commit:
			state = diag.Plain.Of(fmt.Sprintf("the same at the newer %.12s", news.NewestCommit))
		}
		pinned := strings.TrimSpace(fmt.Sprintf("%.20s %.12s", news.Ref, news.Commit))
		rows = append(rows, []diag.Styled{diag.Bold.Of(news.Name), diag.Plain.Of(pinned), state})
	}
	if rows == nil {
		a.Out.Line("No skills are pinned. Add one with: %s", shelf.Command("add", "SOURCE"))
		return
	}
	if a.Out.Table([]string{"name", "pinned", "state"}, rows); next != "" {
		a.Out.Line("See the diff with: %s --dry-run", next)
	}
}

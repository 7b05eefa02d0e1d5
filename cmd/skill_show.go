package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/skillsrc"
	"clinectl/internal/store"
	"clinectl/internal/usage"
	"clinectl/platform"
	"clinectl/skills"
)

type skillDetailJSON struct {
	skillJSON
	Shadows  []string       `json:"shadows"`
	Pin      *skillsrc.Pin  `json:"pin"`
	Files    []string       `json:"files"`
	Findings []diag.Finding `json:"findings"`
}

func skillShowCommand(a *app) *cobra.Command {
	c := a.reveals(&cobra.Command{
		Use:   "show NAME",
		Short: "Show one skill: who loads it, and what the model gets",
		Example: `  clinectl skill show deploy
  clinectl skill show deploy --as-model
  clinectl skill show deploy --project --json`,
		Args: wantArgs(1, "NAME"),
	})
	finder := a.findsSkills(c, 1)
	asModel := c.Flags().Bool("as-model", false, "print what the model gets before and after it picks the skill")
	c.RunE = func(_ *cobra.Command, args []string) error {
		inventory := a.scanSkills()
		found, err := finder.copies(inventory, args[0])
		if err != nil {
			return err
		}
		if *asModel {
			return a.showAsModel(inventory, found[0])
		}
		detail, err := a.skillDetail(inventory, found[0])
		if err != nil {
			return err
		}
		if a.json {
			return a.Out.JSON(detail)
		}
		a.printSkill(found[0], detail)
		return nil
	}
	return c
}

func (a *app) showAsModel(inventory skills.Inventory, skill *skills.Installed) error {
	view, err := usage.ViewSkill(a.env, inventory, skill)
	if !a.reveal {
		view.After = redact.MaskTokens(view.After)
	}
	switch {
	case err != nil:
		return err
	case a.json:
		return a.Out.JSON(view)
	}
	a.Out.Line("%s", diag.Bold.Of("Before it picks the skill, in the skills tool:"))
	a.Out.Block("", diag.Plain.Of(view.Before))
	if view.Index != "" {
		a.Out.Line("\n%s", diag.Bold.Of("And in the skill index:"))
		a.Out.Block("", diag.Plain.Of(view.Index))
	}
	a.Out.Line("\n%s", diag.Bold.Of("After it picks the skill:"))
	a.Out.Block("", diag.Plain.Of(view.After))
	if view.Index == "" {
		a.note("the name is all that the model chooses by. Give it the description and folder with: clinectl skill index")
	}
	return nil
}

func (a *app) skillDetail(inventory skills.Inventory, skill *skills.Installed) (skillDetailJSON, error) {
	detail := skillDetailJSON{skillJSON: a.describeSkill(skill), Shadows: inventory.HiddenBy(skill), Files: skill.SupportingFiles()}
	if shelf, ok := skillsrc.ShelfAt(a.env, skill.Dir.Path); ok {
		pins, err := shelf.Pins()
		if pin, pinned := pins[skill.Folder]; pinned {
			detail.Pin = &pin
		} else if err != nil {
			a.note("%s", err)
		}
	}
	data, err := platform.ReadFile(skill.Path)
	if err != nil {
		return detail, store.ReadError(skill.Path, err)
	}
	detail.Findings, err = a.lintSkill(skill.Path, data, nil)
	return detail, err
}

func (a *app) printSkill(skill *skills.Installed, detail skillDetailJSON) {
	var rows [][]diag.Styled
	row := func(label string, value diag.Styled) { rows = append(rows, []diag.Styled{diag.Dim.Of(label), value}) }
	row("path", diag.Plain.Of(a.env.Short(skill.Path)))
	row("scope", diag.Plain.Of(string(detail.Scope)))
	row("loaded by", loadedBy(skill))
	row("size", skillSize(skill))
	row("state", a.skillState(skill))
	for _, path := range detail.Shadows {
		row("shadows", diag.Yellow.Of(a.env.Short(path)))
	}
	if detail.Pin != nil {
		row("source", diag.Plain.Of(a.maskedText(detail.Pin.String())))
	}
	if len(detail.Files) > 0 {
		row("files", diag.Plain.Of(someOf(detail.Files)))
	}
	out := a.Out
	out.Width = 0 // a cut path is of no use
	out.Line("%s", diag.Bold.Of(skill.Name))
	out.Prose("  ", diag.Plain.Of(detail.Description))
	out.Line("")
	out.Table(nil, rows)
	if len(detail.Findings) > 0 {
		out.Line("")
		out.Findings(detail.Findings)
	}
}

// someOf joins the first names of a list, and counts the rest.
func someOf(names []string) string {
	const shown = 12
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

package cmd

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/skillops"
	"clinectl/platform"
	"clinectl/skills"
)

type skillJSON struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Path        string          `json:"path"`
	Scope       platform.Scope  `json:"scope"`
	Disabled    bool            `json:"disabled"`
	Loads       diag.Verdicts   `json:"loads"`
	Size        int             `json:"size"`
	Limit       int             `json:"limit"`
	Truncated   bool            `json:"truncated"`
	ShadowedBy  []skills.Shadow `json:"shadowedBy"`
}

func (a *app) describeSkill(skill *skills.Installed) skillJSON {
	return skillJSON{
		Name: skill.Name, Description: a.maskedText(skill.Description), Path: skill.Path, Scope: skill.Dir.Scope, Disabled: skill.Disabled,
		Loads: skill.Verdicts(), Size: skill.Length, Limit: host.MaxActivation, Truncated: skill.Truncated(), ShadowedBy: skill.Shadows(),
	}
}

func (a *app) maskedText(text string) string {
	if a.reveal {
		return text
	}
	return redact.Text(text)
}

func skillListCommand(a *app) *cobra.Command {
	c := a.reveals(&cobra.Command{
		Use: "list", Aliases: []string{"ls"},
		Short: "List the skills in every folder that Cline scans",
		Long: `List the skills in the project's four folders and the two global ones: which hosts load each,
its size against the limit at which Cline cuts it, and which copy shadows which.

On a name clash a global skill beats the project's.`,
		Example: `  clinectl skill list
  clinectl skill list --global --json`,
		Args: wantArgs(0),
	})
	var filter skillops.Filter
	a.findsSkills(c, &filter, 0)
	c.ValidArgsFunction = cobra.NoFileCompletions
	c.RunE = func(*cobra.Command, []string) error {
		fromPlugins := []pluginPart{}
		if !filter.Project {
			fromPlugins = a.pluginSkills()
		}
		return a.printSkills(a.skills().List(filter), fromPlugins)
	}
	return c
}

func (a *app) printSkills(list []*skills.Installed, fromPlugins []pluginPart) error {
	described := make([]skillJSON, len(list))
	for i, skill := range list {
		described[i] = a.describeSkill(skill)
	}
	switch {
	case a.json:
		return a.Out.JSON(struct {
			Skills      []skillJSON  `json:"skills"`
			FromPlugins []pluginPart `json:"fromPlugins"`
		}{described, fromPlugins})
	case len(list) > 0:
		a.printSkillTable(list)
	case len(a.skills().PinNames(false)) > 0:
		a.Out.Line("No skills yet. Install the project's with: clinectl skill sync")
	case len(fromPlugins) == 0:
		a.Out.Line("No skills yet. Create one with: clinectl skill new")
	}
	a.printPluginParts(fromPlugins)
	return nil
}

func (a *app) printSkillTable(list []*skills.Installed) {
	rows := make([][]diag.Styled, len(list))
	for i, skill := range list {
		rows[i] = []diag.Styled{
			diag.Bold.Of(skill.Name), diag.Plain.Of(string(skill.Dir.Scope)), loadedBy(skill), skillSize(skill),
			diag.Plain.Of(a.skillsFolder(skill)), a.skillState(skill),
		}
	}
	out := a.Out
	out.Width = 0 // the last column says why a skill is not loaded
	header := []string{"name", "scope", "loaded by", "size", "folder", "state"}
	// On a narrow terminal the state has to say which hosts do not load a skill.
	if longest := slices.MaxFunc(list, func(x, y *skills.Installed) int { return len(x.Name) - len(y.Name) }); out.Columns > 0 &&
		len(longest.Name)+len("  project  cli, extension, legacy  10,000/8,000  .agents/skills  state") > out.Columns {
		header = []string{header[0], header[1], header[3], header[5]}
		for i, row := range rows {
			rows[i] = []diag.Styled{row[0], row[1], row[3], row[5]}
		}
	}
	out.Table(header, rows)
}

// skillsFolder names the folder that holds a skill, the same from anywhere in the project.
func (a *app) skillsFolder(skill *skills.Installed) string {
	env := a.env
	if root, ok := env.ProjectRoot(); ok {
		env.Dir = root
	}
	return env.Short(skill.Dir.Path)
}

func loadedBy(skill *skills.Installed) diag.Styled {
	var names []string
	verdicts := skill.Verdicts()
	for _, name := range host.All.Names() {
		switch verdicts[name] {
		case diag.Yes:
			names = append(names, name)
		case diag.Unknown:
			names = append(names, name+"?")
		}
	}
	switch {
	case len(names) == 0:
		return diag.Red.Of("none")
	case len(names) < len(host.All) || skill.Contested:
		return diag.Yellow.Of(strings.Join(names, ", "))
	}
	return diag.Green.Of(strings.Join(names, ", "))
}

func skillSize(skill *skills.Installed) diag.Styled {
	size := commas(skill.Length) + "/" + humanize.Comma(host.MaxActivation)
	if skill.Err != nil {
		return diag.Dim.Of("-")
	}
	if skill.Truncated() {
		return diag.Yellow.Of(size)
	}
	return diag.Plain.Of(size)
}

// skillState says all that keeps the model from getting the whole skill.
func (a *app) skillState(skill *skills.Installed) diag.Styled {
	if skill.Err != nil {
		return diag.Red.Of("unreadable: " + platform.Cause(skill.Err).Error())
	}
	var states []string
	if dropping := skill.Readers().Without(skill.Loads); len(dropping) > 0 {
		states = append(states, "dropped by "+dropping.String())
	}
	if blind := host.All.Without(skill.Readers()); len(blind) > 0 {
		states = append(states, "not seen here by "+blind.String())
	}
	for _, shadow := range skill.Shadows() {
		state := "shadowed by " + a.env.Short(filepath.Dir(shadow.Path))
		if len(shadow.Hosts) < len(skill.Candidates()) {
			state += fmt.Sprintf(" (%s)", shadow.Hosts)
		}
		states = append(states, state)
	}
	if skill.Contested {
		states = append(states, "name used twice in one folder")
	}
	if skill.Disabled {
		states = append(states, "disabled")
	}
	if skill.Truncated() {
		states = append(states, "truncated")
	}
	if states == nil {
		return diag.Green.Of("ok")
	}
	return diag.Yellow.Of(strings.Join(states, "; "))
}

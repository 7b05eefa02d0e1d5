package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/doctor"
	"clinectl/internal/lint"
	"clinectl/internal/mcp/probe"
	"clinectl/internal/servers"
	"clinectl/internal/servers/catalog"
	"clinectl/internal/servers/importer"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/skills"
)

// allRules is the one list that `rules`, SARIF, clinectl.yaml and docs/rules.md read. A package with rules adds its line here.
func allRules() []diag.Rule {
	return slices.Concat(
		skills.Rules(),
		skillsrc.Rules(),
		skillindex.Rules(),
		config.Rules(),
		probe.Rules(),
		lint.Rules(),
		doctor.Rules(),
		live.Rules(),
		servers.Rules(),
		project.Rules(),
		importer.Rules(),
		catalog.Rules(),
	)
}

func rulesCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "rules [RULE]",
		Short: "List the rules, or explain one",
		Example: `  clinectl rules
  clinectl rules skill-truncated`,
		Args:              wantArgs(1),
		ValidArgsFunction: a.completeNames(1, func() []string { return diag.RuleIDs(allRules()) }),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listRules()
			}
			return a.explainRule(args[0])
		},
	}
}

func (a *app) listRules() error {
	rules := allRules()
	if a.json {
		return a.Out.JSON(map[string][]diag.Rule{"rules": rules})
	}
	rows := make([][]diag.Styled, len(rules))
	for i, rule := range rules {
		fix := ""
		if rule.Fixable {
			fix = "yes"
		}
		rows[i] = []diag.Styled{diag.Bold.Of(rule.ID), rule.Severity.Style().Of(string(rule.Severity)), diag.Plain.Of(fix),
			diag.Plain.Of(rule.Summary)}
	}
	a.Out.Table([]string{"rule", "severity", "fix", "summary"}, rows)
	return nil
}

func (a *app) explainRule(id string) error {
	rules := allRules()
	i := slices.Index(diag.RuleIDs(rules), strings.ToLower(id))
	if i < 0 {
		return diag.UnknownName("rule", id, diag.RuleIDs(rules), "clinectl rules")
	}
	rule := rules[i]
	if a.json {
		return a.Out.JSON(rule)
	}
	a.Out.Line("%s (%s): %s\n", diag.Bold.Of(rule.ID), rule.Severity.Style().Of(string(rule.Severity)), rule.Summary)
	a.Out.Prose("", diag.Plain.Of(rule.Explanation))
	a.Out.Line("\n%s", diag.Dim.Of("Switch it off in "+lint.ConfigFile+" with: rules: {"+rule.ID+": off}"))
	return nil
}

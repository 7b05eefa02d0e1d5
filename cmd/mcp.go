package cmd

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/servers"
)

func serverCommands(a *app) []*cobra.Command {
	return []*cobra.Command{
		addCommand(a), listCommand(a), showCommand(a), setCommand(a), renameCommand(a), moveCommand(a), removeCommand(a),
		switchCommand(a, false), switchCommand(a, true), approveCommand(a),
	}
}

// scopeFlag gives a command --scope, which takes one of the choices.
func scopeFlag(c *cobra.Command, scope *servers.Scope, usage string, choices ...servers.Scope) {
	var names []string
	for _, known := range choices {
		names = append(names, string(known))
	}
	c.Flags().Func("scope", usage, func(text string) error {
		*scope = servers.Scope(strings.ToLower(text))
		if !slices.Contains(choices, *scope) {
			return errors.New("the scopes are " + strings.Join(names, ", "))
		}
		return nil
	})
	completeFlag(c, "scope", func() []string { return names })
}

// scopeFlags gives a command --scope, and --project as its short form.
func scopeFlags(c *cobra.Command, scope *servers.Scope) {
	scopeFlag(c, scope, "`WHOSE` server: user (yours, the default), local (yours, here alone) or project (the team's)",
		servers.User, servers.Local, servers.Project)
	inProject := c.Flags().Bool("project", false, "edit the project's .cline/mcp.json, then sync that change")
	c.PreRunE = func(*cobra.Command, []string) error {
		if *inProject && *scope != "" && *scope != servers.Project {
			return diag.Usage("--project and --scope %s each choose the scope: give one", *scope)
		}
		if *inProject {
			*scope = servers.Project
		}
		return nil
	}
}

// selects makes a command take the names of servers, or --all.
func (a *app) selects(c *cobra.Command, selection *servers.Selection, run func(context.Context) error) *cobra.Command {
	c.Flags().BoolVar(&selection.All, "all", false, "take every server that counts in this folder")
	c.ValidArgsFunction = a.completeNames(0, a.serverNames)
	c.RunE = func(c *cobra.Command, names []string) error {
		selection.Names = names
		if len(names) == 0 && !selection.All {
			return diag.Usage("NAME is missing: %s", c.UseLine())
		}
		return run(c.Context())
	}
	return a.usesSettings(a.writes(c))
}

// noVerifyFlag gives a command --no-verify.
func noVerifyFlag(c *cobra.Command, noVerify *bool) {
	c.Flags().BoolVar(noVerify, "no-verify", false, "start and dial nothing")
}

// saveFlags are those of the commands that describe a server.
func saveFlags(c *cobra.Command, opts *servers.SaveOptions) {
	scopeFlags(c, &opts.Scope)
	noVerifyFlag(c, &opts.NoVerify)
	c.Flags().StringArrayVar(&opts.SecretKeys, "secret", nil,
		"keep the variable, header or option `NAME` in the keychain; its value comes from a prompt or stdin")
}

func forceFlag(c *cobra.Command, force *bool) {
	c.Flags().BoolVar(force, "force", false, "replace a server of the same name")
}

func pinPathFlag(c *cobra.Command, pin *bool) {
	c.Flags().BoolVar(pin, "pin-path", false, "record the absolute command and its PATH, if only a version manager provides it")
}

// outcomeOf returns the JSON of a change to servers.
func outcomeOf(result servers.Result) outcome {
	done := newOutcome(result.Outcome, result.Findings)
	done.failed = result.Failed
	return done
}

// reportSaved prints a result, with the tools of each server that was started.
func (a *app) reportSaved(result servers.Result, summary string) error {
	done := outcomeOf(result)
	if a.json {
		return a.report(done, "")
	}
	done.Findings = nil
	a.printOutcome(done, summary)
	for _, started := range result.Verified {
		if works := started.Where(diag.Yes); len(works) > 0 {
			a.Out.Line("%s has %s, and starts on %s.", diag.Bold.Of(started.Name), diag.Count(len(started.Names), "tool"), works.String())
			a.Out.Some("  ", started.Names)
			a.Out.Line("  %s", started.Cost.Sentence())
		}
	}
	a.Err.Findings(result.Findings)
	return done.result()
}

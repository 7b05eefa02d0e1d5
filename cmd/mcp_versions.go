package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/servers"
)

func versionCommands(a *app) []*cobra.Command {
	return []*cobra.Command{outdatedCommand(a), pinCommand(a), updateCommand(a)}
}

func outdatedCommand(a *app) *cobra.Command {
	return a.usesSettings(&cobra.Command{
		Use:   "outdated [NAME...]",
		Short: "Show each server's version, and the newest",
		Long: `Look up each npm and PyPI package through your own package settings, and say
which entries, images too, are not pinned.`,
		Example:           "  clinectl mcp outdated",
		ValidArgsFunction: a.completeNames(0, a.serverNames),
		RunE: func(c *cobra.Command, names []string) error {
			return a.outdated(c.Context(), names)
		},
	})
}

func pinCommand(a *app) *cobra.Command {
	var selection servers.Selection
	var noVerify bool
	c := a.selects(&cobra.Command{
		Use:   "pin NAME... | --all",
		Short: "Write the exact version that servers run today",
		Long: `Replace a range, a tag or a missing version with the version that npx or uvx
would run today. An image gets the digest of the copy on this machine.`,
		Example: "  clinectl mcp pin --all",
	}, &selection, func(ctx context.Context) error { return a.pin(ctx, selection, noVerify) })
	noVerifyFlag(c, &noVerify)
	return c
}

func updateCommand(a *app) *cobra.Command {
	var opts servers.UpdateOptions
	c := a.selects(&cobra.Command{
		Use:   "update NAME... | --all",
		Short: "Try the newest version of servers, and accept their tools",
		Long: `Start the newest version of a server, show the tools that it adds, removes and
changes, and ask. A version that works on fewer hosts changes nothing.
For a server without a package, this only accepts its tools as they are now.`,
		Example: `  clinectl mcp update memory
  clinectl mcp update memory --to 2026.8.31`,
	}, &opts.Selection, func(ctx context.Context) error { return a.update(ctx, opts) })
	c.Flags().StringVar(&opts.To, "to", "", "take this `VERSION` or tag in place of the newest")
	noVerifyFlag(c, &opts.NoVerify)
	return c
}

type versionsJSON struct {
	Servers []servers.Version `json:"servers"`
	*outcome
}

func (a *app) outdated(ctx context.Context, names []string) error {
	versions, err := a.manager().Outdated(ctx, names)
	if err != nil {
		return err
	}
	var done outcome
	for _, v := range versions {
		if v.Error != "" {
			done.Findings = append(done.Findings, v.Finding())
			done.failed = true
		}
	}
	if a.json {
		return cmp.Or(a.Out.JSON(versionsJSON{Servers: versions}), done.result())
	}
	a.printVersions(versions)
	a.Err.Findings(done.Findings)
	return done.result()
}

func (a *app) printVersions(versions []servers.Version) {
	if len(versions) == 0 {
		a.Out.Line("No server here runs a package or an image.")
		return
	}
	var rows [][]diag.Styled
	for _, v := range versions {
		rows = append(rows, []diag.Styled{
			diag.Bold.Of(v.Name),
			diag.Plain.Of(shortVersion(cmp.Or(v.Current, "any"))),
			diag.Plain.Of(cmp.Or(v.Newest, "?")),
			versionState(v),
			diag.Plain.Of(v.Package),
		})
	}
	a.Out.Table([]string{"name", "current", "newest", "state", "package"}, rows)
	if slices.ContainsFunc(versions, func(v servers.Version) bool { return !v.Pinned }) {
		a.Out.Line("Write exact versions with: clinectl mcp pin --all")
	}
	if slices.ContainsFunc(versions, func(v servers.Version) bool { return v.Outdated }) {
		a.Out.Line("See what a newer one changes with: clinectl mcp update NAME")
	}
}

func versionState(v servers.Version) diag.Styled {
	switch {
	case !v.Pinned:
		return diag.Yellow.Of("unpinned")
	case v.Error != "":
		return diag.Red.Of("unknown")
	case v.Outdated:
		return diag.Yellow.Of("outdated")
	case v.Newest == "":
		return diag.Green.Of("pinned")
	}
	return diag.Green.Of("up to date")
}

func (a *app) pin(ctx context.Context, selection servers.Selection, noVerify bool) error {
	pinned, err := a.manager().Pin(ctx, selection, noVerify)
	if err != nil {
		return err
	}
	if a.json {
		done := outcomeOf(pinned.Result)
		report := versionsJSON{Servers: diag.List(pinned.Versions), outcome: &done}
		return cmp.Or(a.Out.JSON(report), done.result())
	}
	var parts []string
	for _, v := range pinned.Versions {
		parts = append(parts, v.Name+" to "+shortVersion(v.Newest))
	}
	return a.reportSaved(pinned.Result, "Pinned "+strings.Join(parts, ", ")+".")
}

type updateJSON struct {
	Servers []servers.Update `json:"servers"`
	outcome
}

func (a *app) update(ctx context.Context, opts servers.UpdateOptions) error {
	updated, err := a.manager().Update(ctx, opts)
	if err != nil {
		return err
	}
	done := outcomeOf(updated.Result)
	if a.json {
		report := updateJSON{Servers: diag.List(updated.Updates), outcome: done}
		return cmp.Or(a.Out.JSON(report), done.result())
	}
	var names []string
	for _, u := range updated.Updates {
		names = append(names, u.Name)
	}
	list := strings.Join(names, ", ")
	switch {
	case !updated.OnlyTools:
		return a.reportSaved(updated.Result, "Updated "+list+".")
	case done.DryRun:
		a.Out.Line("Would accept the tools of %s.", list)
	default:
		a.Out.Line("%s Accepted the tools of %s.", diag.Green.Of("✓"), list)
	}
	a.Err.Findings(done.Findings)
	return done.result()
}

// shortVersion cuts an image's digest to the twelve digits that docker shows.
func shortVersion(version string) string {
	if algorithm, digits, isDigest := strings.Cut(version, ":"); isDigest {
		return fmt.Sprintf("%s:%.12s", algorithm, digits)
	}
	return version
}

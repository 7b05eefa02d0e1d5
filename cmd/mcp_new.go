package cmd

import (
	"context"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/ui"
	"clinectl/scaffold"
)

func scaffoldCommands(a *app) []*cobra.Command {
	var project scaffold.Server
	c := &cobra.Command{
		Use:   "new NAME --lang ts|python|go",
		Short: "Start writing an MCP server of your own",
		Long: `Write a small, working MCP server into the folder NAME, and print the commands
that install it, test it and add it to Cline.

It has one read-only tool, a test and a README, and is built on the official SDK
for TypeScript or Go, or on FastMCP for Python. Nothing is downloaded or run.`,
		Example: `  clinectl mcp new tickets --lang ts
  clinectl mcp new tickets --lang python --http`,
		Args:              wantArgs(1, "NAME"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(c *cobra.Command, args []string) error {
			project.Name = args[0]
			project.Dir = a.env.Abs(args[0])
			project.Windows = runtime.GOOS == "windows"
			return a.newServerProject(c.Context(), project)
		},
	}
	c.Flags().StringVar(&project.Lang, "lang", "", "write it in `LANGUAGE`: ts, python or go")
	c.Flags().BoolVar(&project.HTTP, "http", false, "serve streamable HTTP on loopback behind a bearer token, instead of stdio")
	completeFlag(c, "lang", scaffold.ServerLanguages)
	return []*cobra.Command{a.writes(c)}
}

func (a *app) newServerProject(ctx context.Context, project scaffold.Server) error {
	err := scaffold.CheckServerName(project.Name)
	if err != nil {
		return diag.Usage("%w", err).WithHint("give a short plain name such as tickets; -C DIR chooses where its folder goes")
	}
	if project.Lang, err = a.serverLanguage(ctx, project.Lang); err != nil {
		return err
	}
	done, err := a.apply(ctx, project.Change())
	if err != nil {
		return err
	}
	if a.json {
		return a.Out.JSON(struct {
			outcome
			Name string   `json:"name"`
			Lang string   `json:"lang"`
			Next []string `json:"next"`
		}{done, project.Name, project.Lang, project.Commands()})
	}
	a.printOutcome(done, "Wrote the server "+project.Name)
	if !done.DryRun {
		a.Out.Line("\nNext:")
		a.Out.Block("  ", diag.Cyan.Of(strings.Join(project.Commands(), "\n")))
	}
	return nil
}

// serverLanguage reads --lang, or asks in its absence.
func (a *app) serverLanguage(ctx context.Context, given string) (string, error) {
	if lang, ok := scaffold.ParseServerLanguage(given); ok {
		return lang, nil
	}
	const hint = "give --lang ts, --lang python or --lang go"
	switch {
	case given != "":
		return "", diag.Usage("there is no template for the language %q", given).WithHint(hint)
	case !a.canAsk():
		return "", diag.Usage("--lang is missing").WithHint(hint)
	}
	languages := scaffold.ServerLanguages()
	menu := ui.Menu{Title: "Which language?"}
	for _, lang := range languages {
		menu.Options = append(menu.Options, ui.Option{Label: lang})
	}
	chosen, err := a.Select(ctx, menu)
	return languages[chosen], err
}

package cmd

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
	"clinectl/internal/ui"
	"clinectl/platform"
)

func newRoot(a *app) *cobra.Command {
	mcp := group("mcp", "Add, check and try MCP servers", `  clinectl mcp add memory -- npx -y @modelcontextprotocol/server-memory
  clinectl mcp list
  clinectl mcp verify`,
		under("Manage:", serverCommands(a), syncCommands(a)), under("Check and try:", probeCommands(a)),
		under("Find, move and create:", catalogCommands(a), scaffoldCommands(a)), under("Proxy:", proxyCommands(a)))
	skill := group("skill", "Create, check and share skills", `  clinectl skill new deploy --description "Deploy the app to staging"
  clinectl skill list
  clinectl skill lint`,
		under("Write and manage:", skillCommands(a), skillLintCommands(a)), under("Share:", skillSourceCommands(a)))
	root := group("clinectl", "Manage the MCP servers and skills of Cline", `  clinectl mcp add memory -- npx -y @modelcontextprotocol/server-memory
  clinectl doctor
  clinectl lint --fix`,
		[]*cobra.Command{mcp, skill}, secretCommands(a), doctorCommands(a), lintCommands(a), initCommands(a), historyCommands(a), []*cobra.Command{pathsCommand(a)})
	root.Long = `Manage the MCP servers and skills of Cline, the coding agent.

If clinectl says OK, Cline loads it. If not, clinectl says why and repairs it.`
	root.Version = version()
	root.SetVersionTemplate("{{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print one JSON object on stdout")
	flags.BoolVarP(&a.yes, "yes", "y", false, "never prompt, and take yes for an answer")
	flags.StringP("directory", "C", "", "run as if started in `DIR`")
	root.PersistentPreRunE = func(c *cobra.Command, _ []string) error {
		if a.file != "" && a.target != "" {
			return diag.Usage("--file and --target each choose the file: give one")
		}
		// Cobra checks these after this hook, too late to count as wrong usage.
		if err := errors.Join(c.ValidateRequiredFlags(), c.ValidateFlagGroups()); err != nil {
			return err
		}
		a.started = true
		return a.changeDir(c)
	}
	return root
}

// group returns a command that only holds others. A mistyped one is wrong usage, where cobra would print help and exit 0.
func group(name, short, example string, commands ...[]*cobra.Command) *cobra.Command {
	c := &cobra.Command{
		Use: name, Short: short, Example: example,
		Args: func(c *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			var names []string
			for _, sub := range c.Commands() {
				names = append(append(names, sub.Name()), sub.Aliases...)
			}
			err := diag.UnknownName(c.CommandPath()+" command", args[0], names, c.CommandPath()+" --help")
			err.Exit = diag.ExitUsage
			return err
		},
		RunE: func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	for _, sub := range slices.Concat(commands...) {
		if sub.GroupID != "" && !c.ContainsGroup(sub.GroupID) {
			c.AddGroup(&cobra.Group{ID: sub.GroupID, Title: sub.GroupID})
		}
		c.AddCommand(sub)
	}
	return c
}

// under lists commands below a heading in their group's help.
func under(heading string, lists ...[]*cobra.Command) []*cobra.Command {
	commands := slices.Concat(lists...)
	for _, c := range commands {
		c.GroupID = heading
	}
	return commands
}

// changeDir applies -C. The process moves too, so that relative paths and child processes follow.
func (a *app) changeDir(c *cobra.Command) error {
	dir := c.Flag("directory").Value.String()
	if dir == "" {
		return nil
	}
	dir = a.env.Abs(dir)
	if err := os.Chdir(dir); err != nil {
		return diag.Usage("cannot use the folder %s: %w", dir, platform.Cause(err)).WithHint("give -C a folder that exists")
	}
	a.env.Dir = dir
	a.Console = ui.NewConsole(a.env, a.In, a.Out.W, a.Err.W)
	return nil
}

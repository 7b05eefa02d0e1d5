package cmd

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/cline/detect"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/migrate"
	"clinectl/internal/ui"
	"clinectl/platform"
)

func newRoot(a *app) *cobra.Command {
	cobra.EnableCommandSorting = false // the everyday ones come first
	mcp := group("mcp", "Add, check and try MCP servers", `  clinectl mcp add memory -- npx -y @modelcontextprotocol/server-memory
  clinectl mcp list
  clinectl mcp verify`,
		under("Manage:", serverCommands(a), mcpSyncCommands(a), wrapCommands(a), loginCommands(a)),
		under("Check and try:", probeCommands(a)),
		under("Versions:", versionCommands(a)),
		under("Find, move and create:", catalogCommands(a), scaffoldCommands(a)),
		under("Proxy:", proxyCommands(a)))
	skill := group("skill", "Create, check and share skills", `  clinectl skill new deploy --description "Deploy the app to staging"
  clinectl skill list
  clinectl skill lint`,
		under("Write and manage:", skillCommands(a), skillLintCommands(a)), under("Share:", skillSourceCommands(a)))
	root := group("clinectl", "Manage the MCP servers and skills of Cline",
		`  clinectl setup
  clinectl sync
  clinectl mcp add memory -- npx -y @modelcontextprotocol/server-memory
  clinectl context
  clinectl doctor --fix`,
		under("Start here:", []*cobra.Command{setupCommand(a), syncCommand(a), uninstallCommand(a)}),
		under("Every day:", []*cobra.Command{contextCommand(a), mcp, skill}, doctorCommands(a), historyCommands(a)),
		under("For a repository:", initCommands(a), lintCommands(a)),
		under("On this machine:", secretCommands(a), []*cobra.Command{pathsCommand(a)}))
	root.Long = `Manage the MCP servers and skills of Cline, the coding agent.

If clinectl says OK, Cline loads it. If not, clinectl says why and repairs it.`
	root.Version = version()
	root.SetVersionTemplate("{{.Version}}\n")
	root.SilenceErrors = true
	root.SilenceUsage = true
	fitHelp(root)
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print one JSON object on stdout")
	flags.BoolVarP(&a.yes, "yes", "y", false, "never prompt, and take yes for an answer")
	flags.StringP("directory", "C", "", "run as if started in `DIR`")
	root.PersistentPreRunE = func(c *cobra.Command, args []string) error {
		for i, arg := range args {
			args[i] = strings.TrimPrefix(arg, nameMark)
		}
		if a.file != "" && a.target != "" {
			return diag.Usage("--file and --target each choose the file: give one")
		}
		// Cobra checks these after this hook, too late to count as wrong usage.
		if err := errors.Join(c.ValidateRequiredFlags(), c.ValidateFlagGroups()); err != nil {
			return err
		}
		a.started = true
		if err := a.changeDir(c); err != nil || startedByCline(c) {
			return err
		}
		a.recoverKilled(c)
		if c.Name() != "lint" && c.Name() != cobra.ShellCompRequestCmd { // these need no records
			if err := migrate.Run(c.Context(), a.env); err != nil {
				return err
			}
		}
		a.findCline(c)
		return wrap.KeepProgram(a.env, buildVersion(), mayNameProgram(c) && !a.dryRun)
	}
	return root
}

// startedByCline is true of the commands that start with every task, and so do no more than they must.
func startedByCline(c *cobra.Command) bool { return c.Name() == "proxy" || c.Name() == "route" }

// mayNameProgram is true of the commands that can write clinectl's path into one of Cline's files.
func mayNameProgram(c *cobra.Command) bool {
	return c.Flags().Lookup("dry-run") != nil && c.Name() != "lint"
}

// findCline makes verdicts follow the installed versions, and lets those hosts lead where a command starts a server.
func (a *app) findCline(c *cobra.Command) {
	a.env.Cline = detect.Versions(a.env)
	if hosts := c.Flags().Lookup("host"); c.Name() == "add" || c.Name() == "verify" && !hosts.Changed {
		a.Out.Absent = a.env.Cline.Absent().Names()
		a.Err.Absent = a.Out.Absent
	}
}

// nameMark hides a server's name from the flag parser. No argument can hold it.
const nameMark = "\x00"

// markDashedName lets a server named -x stand where hints put a name: straight after the command.
func (a *app) markDashedName(root *cobra.Command) []string {
	args := slices.Clone(a.args)
	if len(args) < 3 || args[0] != "mcp" || !strings.HasPrefix(args[2], "-") || args[2] == "--" {
		return args
	}
	c, _, err := root.Find(args[:2])
	name, _, _ := strings.Cut(strings.TrimLeft(args[2], "-"), "=")
	isFlag := err != nil || c.Flag(name) != nil || len(name) == 1 && c.Flags().ShorthandLookup(name) != nil
	if !isFlag && slices.Contains(a.serverNames(), args[2]) {
		args[2] = nameMark + args[2]
	}
	return args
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

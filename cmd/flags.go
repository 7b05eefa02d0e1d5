package cmd

import (
	"slices"

	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// writes gives a command the flags of one that changes files.
func (a *app) writes(c *cobra.Command) *cobra.Command {
	c.Flags().BoolVar(&a.dryRun, "dry-run", false, "print the diff and change nothing")
	return a.reveals(c)
}

// reveals gives a command --reveal.
func (a *app) reveals(c *cobra.Command) *cobra.Command {
	c.Flags().BoolVar(&a.reveal, "reveal", false, "show credentials instead of masking them")
	return c
}

// usesSettings gives a command the flags that narrow the live files to one.
func (a *app) usesSettings(c *cobra.Command) *cobra.Command {
	c.Flags().StringVar(&a.file, "file", "", "work on this settings `FILE` alone")
	c.Flags().StringVar(&a.target, "target", "", "work on one settings file, by its `NAME`: shared, or an editor such as vscode or cursor")
	completeFlag(c, "target", func() []string {
		var targets []string
		for _, file := range a.env.LiveFiles() {
			targets = append(targets, file.Target)
		}
		return targets
	})
	return c
}

// hostFlag gives a command --host. The function returns the hosts that were named, or nil for none.
func hostFlag(c *cobra.Command, usage string) func() (host.Set, error) {
	names := c.Flags().StringSlice("host", nil, usage)
	completeFlag(c, "host", host.All.Names)
	return func() (host.Set, error) {
		if len(*names) == 0 {
			return nil, nil
		}
		hosts, err := host.Parse(*names)
		if err != nil {
			return nil, diag.Usage("%w", err)
		}
		return hosts, nil
	}
}

// completeFlag offers values for a flag in the shell.
func completeFlag(c *cobra.Command, flag string, values func() []string) {
	// It fails only for a flag that does not exist or has its completion already.
	_ = c.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return values(), cobra.ShellCompDirectiveNoFileComp
	})
}

// completeNames offers, for the first limit arguments or for all if limit is 0, the names that are not yet given.
func (a *app) completeNames(limit int, names func() []string) cobra.CompletionFunc {
	return func(c *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		// Cobra runs no hook of the completed command, so -C is applied here.
		if limit > 0 && len(args) >= limit || a.changeDir(c) != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		offered := slices.DeleteFunc(names(), func(name string) bool { return slices.Contains(args, name) || diag.SafeLine(name) != name })
		return offered, cobra.ShellCompDirectiveNoFileComp
	}
}

// wantArgs accepts the arguments that the command's Use line names: at least the required ones,
// and at most limit, or any number if limit is negative.
func wantArgs(limit int, required ...string) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		switch {
		case len(args) < len(required):
			return diag.Usage("%s is missing: %s", required[len(args)], c.UseLine())
		case limit >= 0 && len(args) > limit:
			return diag.Usage("too many arguments: %s", c.UseLine())
		}
		return nil
	}
}

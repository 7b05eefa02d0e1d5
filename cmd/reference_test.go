package cmd

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"clinectl/internal/testutil"
)

// documented returns c and the commands below it, less those that cobra supplies.
func documented(c *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{c}
	for _, sub := range c.Commands() {
		if sub.IsAvailableCommand() && sub.Name() != "completion" {
			commands = append(commands, documented(sub)...)
		}
	}
	return commands
}

const updateReference = "UPDATE=1 go test ./cmd -run TestCommandReference"

func commandReference() string {
	var page strings.Builder
	root := Tree()
	commands := documented(root)[1:]
	page.WriteString("# Commands\n\n<!-- Generated from the help text: " + updateReference + " -->\n\n")
	page.WriteString("| Command | What it does |\n|---|---|\n")
	for _, c := range commands {
		name := strings.TrimPrefix(c.CommandPath(), "clinectl ")
		anchor := strings.ReplaceAll(c.CommandPath(), " ", "-")
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", name, anchor, tableCell(c.Short))
	}
	globalFlags := root.PersistentFlags().FlagUsages()
	fmt.Fprintf(&page, "\nEvery command takes these flags:\n\n```text\n%s```\n", globalFlags)
	for _, c := range commands {
		if c.HasSubCommands() && c.Flags().FlagUsages() == "" && c.Long == "" {
			fmt.Fprintf(&page, "\n## %s\n\n%s.\n", c.CommandPath(), c.Short)
		} else {
			fmt.Fprintf(&page, "\n## %s\n\n```text\n%s```\n", c.CommandPath(), commandHelp(c))
		}
		unindented := strings.ReplaceAll(strings.TrimPrefix(c.Example, "  "), "\n  ", "\n")
		fmt.Fprintf(&page, "\n```sh\n%s\n```\n", unindented)
	}
	return page.String()
}

// commandHelp stays plain text, since help is laid out for a terminal and is not Markdown.
func commandHelp(c *cobra.Command) string {
	help := fmt.Sprintf("%s %s\n\n%s\n", c.Parent().CommandPath(), c.Use, cmp.Or(c.Long, c.Short+"."))
	if len(c.Aliases) > 0 {
		help += "\nAliases: " + strings.Join(c.Aliases, ", ") + "\n"
	}
	if flags := c.LocalFlags().FlagUsages(); flags != "" {
		help += "\n" + flags
	}
	return help
}

func TestCommandReference(t *testing.T) {
	checkGenerated(t, "../docs/commands.md", commandReference(), updateReference)
}

// checkGenerated demands that a page holds what is generated for it. With UPDATE=1 it writes that.
func checkGenerated(t *testing.T, path, want, updateCommand string) {
	t.Helper()
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got := string(testutil.ReadFile(t, path))
	if diff := udiff.Unified(path, "generated", got, want); diff != "" {
		t.Errorf("%s is out of date; run: %s\n%s", path, updateCommand, diff)
	}
}

func tableCell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }

func TestEveryCommandHasValidExamples(t *testing.T) {
	for _, c := range documented(Tree()) {
		if c.Short == "" || !strings.Contains(c.Example, c.CommandPath()) {
			t.Errorf("%s needs a Short line and an Example of itself", c.CommandPath())
		}
		for line := range strings.Lines(strings.ReplaceAll(c.Example, "\\\n", "")) {
			if err := checkExample(line); err != nil {
				t.Errorf("%s: the example %q is wrong: %v",
					c.CommandPath(), strings.TrimSpace(line), err)
			}
		}
	}
}

// checkExample parses the flags and arguments of the clinectl command in a line of shell, if it has
// one.
func checkExample(line string) error {
	line, _, _ = strings.Cut(line, " # ")
	_, line, found := strings.Cut(line, " clinectl ")
	if !found {
		return nil
	}
	words, err := shellquote.Split(line)
	if err != nil {
		return err
	}
	for i, word := range words {
		if strings.Trim(word, "|&<>;") == "" && word != "" {
			words = words[:i]
			break
		}
	}
	c, args, err := Tree().Find(words)
	if err != nil {
		return err
	}
	if err := c.ParseFlags(args); err != nil {
		return err
	}
	return cmp.Or(c.ValidateArgs(c.Flags().Args()), c.ValidateRequiredFlags(), c.ValidateFlagGroups())
}

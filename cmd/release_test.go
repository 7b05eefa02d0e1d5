package cmd

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"clinectl/internal/testutil"
)

// The files in testdata/release list what programs written against a release may rely on. At the
// next release, RELEASE=1 go test ./cmd -run TestReleased adds what is new. No line is ever taken
// out.
func keepsReleased(t *testing.T, file string, current []string) {
	t.Helper()
	path := "../testdata/release/" + file
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	released := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	for _, line := range released {
		if !slices.Contains(current, line) {
			t.Errorf("released, and now gone or changed: %s", line)
		}
	}
	if os.Getenv("RELEASE") != "" {
		all := slices.Compact(slices.Sorted(slices.Values(append(released, current...))))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestReleasedCommandsAndFlags(t *testing.T) {
	keepsReleased(t, "commands.txt", describeCommand(Tree()))
}

func describeCommand(c *cobra.Command) []string {
	lines := []string{c.CommandPath()}
	for _, alias := range c.Aliases {
		lines = append(lines, c.CommandPath()+" alias "+alias)
	}
	describeFlag := func(flag *pflag.Flag) {
		value := " VALUE"
		if flag.NoOptDefVal != "" {
			value = ""
		}
		lines = append(lines, c.CommandPath()+" --"+flag.Name+value)
		if flag.Shorthand != "" {
			lines = append(lines, c.CommandPath()+" -"+flag.Shorthand+" is --"+flag.Name)
		}
	}
	c.LocalFlags().VisitAll(describeFlag)
	if c.HasParent() {
		// The root's flags are listed once. Those of a group, such as mcp, count for each command
		// in it.
		c.InheritedFlags().VisitAll(func(flag *pflag.Flag) {
			if c.Root().PersistentFlags().Lookup(flag.Name) == nil {
				describeFlag(flag)
			}
		})
	}
	for _, sub := range c.Commands() {
		lines = append(lines, describeCommand(sub)...)
	}
	return lines
}

func TestReleasedRules(t *testing.T) {
	c := exec.CommandContext(t.Context(), "clinectl", "rules", "--json")
	c.Env = testutil.HomeEnv(t.TempDir())
	out, err := c.Output()
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, id := range gjson.GetBytes(out, "rules.#.id").Array() {
		ids = append(ids, id.Str)
	}
	keepsReleased(t, "rules.txt", ids)
}

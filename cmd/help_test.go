package cmd

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/cobra"
)

func TestHelpFitsEightyColumns(t *testing.T) {
	var check func(c *cobra.Command)
	check = func(c *cobra.Command) {
		var help strings.Builder
		c.SetOut(&help)
		c.HelpFunc()(c, nil)
		for line := range strings.Lines(help.String()) {
			if utf8.RuneCountInString(line) > helpWidth+1 {
				t.Errorf("%s: %s", c.CommandPath(), line)
			}
		}
		for _, sub := range c.Commands() {
			check(sub)
		}
	}
	check(Tree())
}

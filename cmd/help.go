package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clinectl/internal/diag"
)

const helpWidth = 80

// fitHelp makes the help of every command fit a narrow terminal. It works only when help is asked for.
func fitHelp(root *cobra.Command) {
	wrapped := fmt.Sprintf(".FlagUsagesWrapped %d", helpWidth)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", wrapped))
	show := root.HelpFunc()
	root.SetHelpFunc(func(c *cobra.Command, args []string) {
		paragraphs := strings.Split(c.Long, "\n\n")
		for i, paragraph := range paragraphs {
			if !strings.Contains(paragraph, "\t") { // cobra's own examples
				paragraphs[i] = diag.Wrap(strings.ReplaceAll(paragraph, "\n", " "), helpWidth, "")
			}
		}
		c.Long = strings.Join(paragraphs, "\n\n")
		show(c, args)
	})
}

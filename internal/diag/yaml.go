package diag

import (
	"fmt"
	"strings"
)

// YAMLAccident names what a paste or an editor left on a line of YAML or the one before, if
// anything. A parser's own complaint about these is no help.
func YAMLAccident(text string, line int) string {
	lines := strings.Split(text, "\n")
	for number := min(line, len(lines)); number >= max(line-1, 1); number-- {
		content, _, _ := strings.Cut(strings.TrimSuffix(lines[number-1], "\r"), "#")
		switch {
		case strings.HasPrefix(strings.TrimLeft(content, " "), "\t"):
			return fmt.Sprintf("line %d is indented with a tab, where YAML needs spaces", number)
		case strings.Contains(content, "\u00a0"):
			return fmt.Sprintf("line %d holds a no-break space, where YAML needs an ordinary one", number)
		case strings.HasPrefix(content, "```"):
			return fmt.Sprintf("line %d is a Markdown code fence, which is no part of YAML", number)
		}
	}
	return ""
}

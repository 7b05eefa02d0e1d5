package importer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kballard/go-shellquote"

	"clinectl/internal/diag"
	"clinectl/internal/lazy"
)

// SoleLine returns the one command line or URL in pasted text, without its code fence and comments.
func SoleLine(text string) (string, bool) {
	joined := strings.NewReplacer("\\\n", " ", "\\\r\n", " ").Replace(text)
	var lines []string
	for line := range strings.Lines(joined) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	if len(lines) != 1 || strings.ContainsAny(lines[0][:1], `{["`) {
		return "", false
	}
	return lines[0], true
}

// shellOperators matches three things: quoted text, in order to pass over it; the backslash that
// continued a pasted line; and what only a shell can do.
var shellOperators = lazy.Pattern(`'[^']*'|"(?:[^"\\]|\\.)*"| \\ |\\.|[|;]| (?:&&?|2?>>?|<)(?: |$)| 2>`)

// JoinLine writes words so that SplitLine gives them back. It escapes nothing with a backslash,
// which is plain text on Windows.
func JoinLine(words []string) string {
	return strings.ReplaceAll(diag.POSIX.Join(words...), `'\''`, `'"'"'`)
}

// SplitLine reads a command line as a shell would. On Windows a backslash is part of a path.
func SplitLine(line string, windows bool) ([]string, error) {
	const backslash = "\ue000" // a private-use character hides each backslash from the splitter
	line = strings.TrimPrefix(line, "$ ")
	if windows {
		line = strings.ReplaceAll(line, `\`, backslash)
	}
	operator := ""
	line = shellOperators().ReplaceAllStringFunc(line, func(match string) string {
		if match == ` \ ` {
			return " "
		}
		if !strings.ContainsAny(match[:1], `'"\`) {
			operator = strings.TrimSpace(match)
		}
		return match
	})
	words, err := shellquote.Split(line)
	switch {
	case err != nil:
		return nil, errors.New("a quote is not closed")
	case operator != "":
		return nil, fmt.Errorf("no shell runs this command, so %s cannot work: write sh -c '…'", operator)
	}
	if windows {
		for i, word := range words {
			words[i] = strings.ReplaceAll(word, backslash, `\`)
		}
	}
	return words, nil
}

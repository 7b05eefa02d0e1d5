package script

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"
)

// hint is a command that clinectl has told the person to run.
type hint struct {
	line  string   // in which it stands
	args  []string // after "clinectl"
	error string   // the error that it is the answer to, if any

	// isReady is false if the person has something to do or to fill in first.
	isReady bool
}

// sentenceGoesOn matches what follows a command: punctuation, or a word with which the sentence goes on.
const sentenceGoesOn = `[,;.](?: |$)|\)| \(| [&|<>#]|  | (?:or|and|to|in|there|first|again|if|then)(?:[ ,;.]|$)`

var (
	// A command follows a colon or another command. Elsewhere "clinectl" is the subject of a sentence.
	commandStart = regexp.MustCompile(`(?:: |&& |\| |\b(?:[Rr]un|with|or|then) )(?:\w+=\w+ )?clinectl `)
	commandText  = regexp.MustCompile(`^(?:'[^']*'|"[^"]*"|[^'"])*?(?:$|` + sentenceGoesOn + `)`)
	commandEnd   = regexp.MustCompile(`(?:` + sentenceGoesOn + `)$`)
	severity     = regexp.MustCompile(`(?:^|: )(?:error|warning|note): $`)

	placeholder = regexp.MustCompile(`\b(?:NAME|NEW|VALUE|ID|FILE|DIR|URL|COMMAND|FLAG|TOOL|GLOB|SECONDS|` +
		`VERSION|TOKEN|TEXT|SOURCE|PATH|CLIENT|N)\b|…`)
	precondition = regexp.MustCompile(`\b(?:then|once|after|After|when|in that)\b|&& `)
)

// hintsIn finds the commands in what clinectl has printed as text or as JSON. It lists each once.
func hintsIn(output string) []hint {
	var hints []hint
	lastError := ""
	for _, line := range messageLines(output) {
		answers := ""
		if strings.HasPrefix(line, "error: ") {
			lastError = line
		} else if strings.HasPrefix(line, "hint: ") {
			answers = lastError
			lastError = ""
		}
		for _, at := range commandStart.FindAllStringIndex(line, -1) {
			if severity.MatchString(strings.TrimSuffix(line[:at[1]], "clinectl ")) {
				continue // the message is about clinectl
			}
			found := readHint(line, at[1])
			found.error = answers
			isKnown := slices.ContainsFunc(hints, func(other hint) bool { return slices.Equal(other.args, found.args) })
			isLabel := len(found.args) == 0 || strings.HasSuffix(found.args[0], ":") // as in "clinectl proxy:"
			isUsageLine := slices.Contains(found.args, "[flags]")
			if !isLabel && !isUsageLine && !isKnown {
				hints = append(hints, found)
			}
		}
	}
	return hints
}

// messageLines gives a hint in JSON the form that it has in text.
func messageLines(output string) []string {
	var lines []string
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		if value, isHint := strings.CutPrefix(line, `"hint": `); isHint {
			line = "hint: " + gjson.Parse(value).Str
		}
		isOtherJSONOrDiff := strings.IndexAny(line, `"{+-`) == 0
		if !isOtherJSONOrDiff {
			lines = append(lines, line)
		}
	}
	return lines
}

// readHint reads the command whose arguments start at an offset in the line.
func readHint(line string, start int) hint {
	text := commandText.FindString(line[start:])
	if !strings.HasSuffix(text, "...") && !strings.HasSuffix(text, " .") {
		text = commandEnd.ReplaceAllString(text, "")
	}
	args, _ := shellquote.Split(text) // text with an open quote is prose
	isReady := !placeholder.MatchString(text) && !precondition.MatchString(line[:start])
	return hint{line: line, args: args, isReady: isReady}
}

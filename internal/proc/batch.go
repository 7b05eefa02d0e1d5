package proc

import (
	"path"
	"strings"
)

// batchCommandLine returns the cmd.exe command line that runs a .cmd or .bat file, such as npx, with
// its arguments as plain text. Left to itself, Windows would let an & in one start another command.
func batchCommandLine(program string, args []string) (line string, isBatch bool) {
	if extension := strings.ToLower(path.Ext(program)); extension != ".cmd" && extension != ".bat" {
		return "", false
	}
	words := []string{quoteForBatch(program)}
	for _, arg := range args {
		words = append(words, quoteForBatch(arg))
	}
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, true
}

// quoteForBatch keeps cmd.exe inside quotes throughout, where only % and line ends mean anything to
// it.
func quoteForBatch(word string) string {
	var quoted strings.Builder
	backslashes := 0
	for _, r := range word {
		switch r {
		case '"':
			quoted.WriteString(strings.Repeat(`\`, backslashes) + `""`)
		case '%':
			// A % and then an empty expansion, so that it starts no %NAME%.
			quoted.WriteString("%%cd:~,%")
		case '\r', '\n':
			quoted.WriteByte(' ') // cmd.exe cannot pass one on
		default:
			quoted.WriteRune(r)
		}
		backslashes++
		if r != '\\' {
			backslashes = 0
		}
	}
	return `"` + quoted.String() + strings.Repeat(`\`, backslashes) + `"`
}

package host

import (
	"strings"
	"unicode/utf16"

	"clinectl/internal/lazy"
)

// cmdLineLimit is the longest line that cmd.exe takes, less room for its own path and switches.
const cmdLineLimit = 8191 - 64

// cmdVariable matches %NAME% and %NAME:a=b%. The escapes of a URL, such as %20, name no variable.
var cmdVariable = lazy.Pattern(`%[\pL_][\pL\d_()]*(:[^%]*)?%`)

// AlteredByCmd returns the first word of a command line that would not reach the server as it is, on a host that
// StartsThroughCmd. Such a host joins the words with spaces, and cmd.exe then splits, unquotes and expands them.
func AlteredByCmd(goos, command string, args []string) (word string, altered bool) {
	if goos != "windows" || command == "" {
		return "", false
	}
	if altersProgram(command) {
		return command, true
	}
	length := len(command)
	for i, arg := range args {
		length += len(" ") + len(utf16.Encode([]rune(arg)))
		if length > cmdLineLimit {
			return arg, true
		}
		text := arg
		isLast := i == len(args)-1
		followsSlashC := i > 0 && strings.EqualFold(args[i-1], "/c")
		if isLast && followsSlashC && isCmd(command) {
			// The script after "cmd /c" is meant to be split, so its spaces do no harm.
			text = strings.ReplaceAll(arg, " ", "")
		}
		if altersWord(text) {
			return arg, true
		}
	}
	return "", false
}

// altersProgram is altersWord for the first word of a line. There, more characters end the word,
// and cmd.exe takes a slash in a relative path for the start of a switch.
func altersProgram(command string) bool {
	endsEarly := strings.ContainsAny(command, ",;=(")
	hasSwitch := strings.Contains(command, "/") && !strings.Contains(command, ":")
	return altersWord(command) || endsEarly || hasSwitch
}

// altersWord reports whether cmd.exe would drop, split, unquote or expand a word.
func altersWord(word string) bool {
	if word == "" || strings.ContainsAny(word, " \t\r\n\"&|<>^") {
		return true
	}
	return strings.Contains(word, "%") && cmdVariable().MatchString(word)
}

func isCmd(command string) bool {
	program := programName(command)
	return program == "cmd" || program == "cmd.exe"
}

// programName returns the last element of a path in lower case. It splits at both kinds of slash,
// because the path may be meant for another operating system than this one.
func programName(command string) string {
	lastSlash := strings.LastIndexAny(command, `/\`)
	return strings.ToLower(command[lastSlash+1:])
}

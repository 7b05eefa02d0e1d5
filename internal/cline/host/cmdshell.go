package host

import (
	"slices"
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
	// In a program's name more characters end the word, and in a relative path a slash starts a switch.
	if altersWord(command) || strings.ContainsAny(command, ",;=(") || strings.Contains(command, "/") && !strings.Contains(command, ":") {
		return command, true
	}
	length := len(command)
	for i, arg := range args {
		if length += 1 + len(utf16.Encode([]rune(arg))); length > cmdLineLimit {
			return arg, true
		}
		text := arg
		if isCmdScript := i == len(args)-1 && i > 0 && strings.EqualFold(args[i-1], "/c") && isCmd(command); isCmdScript {
			text = strings.ReplaceAll(arg, " ", "") // it is meant to be split
		}
		if altersWord(text) {
			return arg, true
		}
	}
	return "", false
}

func altersWord(word string) bool {
	return word == "" || strings.ContainsAny(word, " \t\r\n\"&|<>^") || strings.Contains(word, "%") && cmdVariable().MatchString(word)
}

func isCmd(command string) bool {
	return slices.Contains([]string{"cmd", "cmd.exe"}, strings.ToLower(command[strings.LastIndexAny(command, `/\`)+1:]))
}

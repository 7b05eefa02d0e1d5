package redact

import (
	"slices"
	"strings"
	"unicode"

	"clinectl/internal/lazy"
)

// Args masks a command line: "--token X", "--token=X", "-e TOKEN=X", URLs and bare tokens.
func Args(args []string) []string {
	masked := make([]string, len(args))
	for i, arg := range args {
		masked[i] = maskArg(args[:i], arg)
	}
	return masked
}

// ArgName returns the name that the arguments before it give to arg, or "" if they give none.
func ArgName(before []string, arg string) string {
	previous := last(before)
	if !strings.HasPrefix(previous, "-") || strings.Contains(previous, "=") || isOption(previous, arg) {
		return ""
	}
	if strings.EqualFold(previous, "-p") && isPassword(before, arg) {
		return "--password"
	}
	return previous
}

func last(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[len(args)-1]
}

// userDistance is how many arguments may lie between a user's name and its password.
const userDistance = 8

var (
	// After -p these are a port, a path, a package, a version or a variable.
	notPassword = lazy.Pattern(`^[\d.:\[\]-]*$|^[.~@$]|[/\\]|@(\d|latest)|==|\$\{`)
	// A word with a number at its end, as a project, a profile or a Python has.
	numberedName = lazy.Pattern(`(?i)^(c?python|pypy|pro[a-z]*|pod|port|plugin|node|dev|test|stag[a-z]*)\d+$`)
	userName     = lazy.Pattern(`^[A-Za-z][\w-]*$`)
)

// isPassword judges the value of -p, which programs use for much else. It is a password if it
// follows a user's name, or if it looks like one.
func isPassword(before []string, value string) bool {
	if notPassword().MatchString(value) {
		return false
	}
	near := before[max(len(before)-userDistance, 0):]
	for i := 1; i < len(near); i++ {
		namesUser := slices.Contains([]string{"-u", "-U", "--user", "--username"}, near[i-1])
		if namesUser && userName().MatchString(near[i]) {
			return true
		}
	}
	return looksLikePassword(value)
}

func looksLikePassword(value string) bool {
	const shortest = 6
	if len(value) < shortest || !strings.ContainsFunc(value, unicode.IsLetter) || strings.Contains(value, " ") {
		return false
	}
	if strings.ContainsAny(value, "!#$%^&*?") {
		return true
	}
	if !hasDigit(value) || numberedName().MatchString(value) {
		return false
	}
	hasBothCases := value != strings.ToLower(value) && value != strings.ToUpper(value)
	return hasBothCases || !strings.ContainsAny(value, "-_.:")
}

// isJoinedPassword knows MySQL's form, in which nothing parts -p from the password.
func isJoinedPassword(arg string) bool {
	value, found := strings.CutPrefix(arg, "-p")
	if !found || strings.Contains(value, "=") || notPassword().MatchString(value) {
		return false
	}
	return looksLikePassword(value) && value != strings.ToLower(value)
}

var plainOption = lazy.Pattern(`^(--?|-[A-Za-z]|--[a-z][a-z0-9]*([-_.][a-z0-9]+)*(=.*)?)$`)

// isOption tells the next option from a password that starts with a dash.
func isOption(previous, arg string) bool {
	return strings.HasPrefix(arg, "-") && (!IsSecretName(previous) || plainOption().MatchString(arg))
}

func maskArg(before []string, arg string) string {
	if name := ArgName(before, arg); IsSecretName(name) {
		return Value(name, arg)
	}
	previous := last(before)
	if previous == "-c" && strings.Contains(arg, " ") {
		// This is a shell's script, in which a value ends at a space.
		return Value("", arg)
	}
	if isJoinedPassword(arg) {
		return "-p" + Mask
	}
	if user, found := userOfLogin(previous, arg); found {
		return user + ":" + Mask
	}
	flag, value, isJoined := strings.Cut(arg, "=")
	if isJoined && strings.HasPrefix(flag, "-") && !strings.Contains(flag, " ") && !isOption(flag, value) {
		return flag + "=" + maskArg([]string{flag}, value)
	}
	if masked, found := maskPair(previous, arg); found {
		return masked
	}
	return Value("", arg)
}

// userOfLogin reads "-u user:password", as curl takes it. Docker's -u takes two numbers instead.
func userOfLogin(previous, arg string) (user string, found bool) {
	if previous != "-u" && previous != "--user" {
		return "", false
	}
	user, password, found := strings.Cut(arg, ":")
	isNumber := strings.Trim(password, "0123456789") == ""
	return user, found && !isNumber && isLiteral(password)
}

// maskPair masks the value of an argument such as NAME=value or "Name: value".
func maskPair(previous, arg string) (masked string, found bool) {
	end := strings.IndexAny(arg, "=:")
	if end <= 0 || strings.ContainsAny(arg[:end], " /{") || strings.HasPrefix(arg[end:], "://") {
		return "", false
	}
	name := arg[:end]
	value := strings.TrimLeft(arg[end+1:], " ")
	// Without a space or --header, a colon more likely parts an image from its tag.
	isPair := arg[end] == '=' || value != arg[end+1:] || previous == "--header"
	maskedValue := Value(name, value)
	return arg[:len(arg)-len(value)] + maskedValue, isPair && maskedValue != value
}

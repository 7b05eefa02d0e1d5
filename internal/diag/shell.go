package diag

import (
	"os"
	"regexp"
	"runtime"
	"strings"
	"unicode"

	"github.com/kballard/go-shellquote"
)

// Dialect is the syntax of a shell. Every command in a hint is written through one, so that it can be pasted.
type Dialect int

const (
	POSIX Dialect = iota
	Cmd
	PowerShell
)

// UserShell returns the dialect of the shell that clinectl was most likely started from.
func UserShell() Dialect {
	switch {
	case runtime.GOOS != "windows" || os.Getenv("MSYSTEM") != "": // Git Bash sets it
		return POSIX
	case os.Getenv("PROMPT") != "": // cmd.exe sets it
		return Cmd
	}
	return PowerShell
}

// Shell joins words into a command line that can be pasted into the person's shell.
func Shell(words ...string) string { return UserShell().Join(words...) }

// Join quotes words and joins them into a command line.
func (d Dialect) Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if d == POSIX {
			quoted[i] = quotePOSIX(word)
		} else {
			quoted[i] = d.quoteWindows(word)
		}
	}
	return strings.Join(quoted, " ")
}

func quotePOSIX(word string) string {
	quoted := shellquote.Join(word)
	if strings.Contains(quoted, `\`) || strings.HasPrefix(word, "#") {
		// Single quotes read better than the library's backslashes, and it leaves a leading # bare.
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return quoted
}

// quoteWindows prefers the forms that cmd.exe and PowerShell read alike, since which of them runs is only a guess.
func (d Dialect) quoteWindows(word string) string {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`-_./\:=+*@`, r)
	}
	switch {
	case word != "" && word[0] != '@' && !strings.ContainsFunc(word, isSpecial):
		return word
	case d == PowerShell && strings.ContainsAny(word, "$`\"“”„"):
		return "'" + regexp.MustCompile(`['‘’‚‛]`).ReplaceAllString(word, "$0$0") + "'"
	}
	// Programs on Windows take backslashes before a quote for escapes.
	quoted := `"` + regexp.MustCompile(`\\*("|$)`).ReplaceAllStringFunc(word, func(match string) string {
		return strings.Replace(strings.ReplaceAll(match, `\`, `\\`), `"`, `\"`, 1)
	}) + `"`
	if d == Cmd && strings.ContainsAny(word, `"%`) {
		return regexp.MustCompile(`["%^&|<>()]`).ReplaceAllString(quoted, "^$0") // inside quotes, cmd.exe has no escape
	}
	return quoted
}

// WithVariable returns a command line that sets a variable for command, which is quoted already.
func (d Dialect) WithVariable(name, value, command string) string {
	switch d {
	case Cmd:
		return `set "` + name + "=" + value + `" && ` + command
	case PowerShell:
		return "$env:" + name + "='" + strings.ReplaceAll(value, "'", "''") + "'; " + command
	}
	return name + "=" + d.Join(value) + " " + command
}

// FromFile returns a command line that gives command a file as its stdin.
func (d Dialect) FromFile(command, path string) string {
	if d == PowerShell {
		return "Get-Content " + d.Join(path) + " | " + command
	}
	return command + " < " + d.Join(path)
}

// ShowAccess returns the command that shows who may use a path.
func (d Dialect) ShowAccess(path string) string {
	if d == POSIX {
		return d.Join("ls", "-ld", path)
	}
	return d.Join("icacls", path)
}

// AllowReading returns the command that lets the owner of a path read it.
func (d Dialect) AllowReading(path string) string {
	if d == POSIX {
		return d.Join("chmod", "u+rX", path)
	}
	return d.Join("icacls", path, "/reset")
}

// AllowWriting returns the command that makes a read-only file writable.
func (d Dialect) AllowWriting(path string) string {
	if d == POSIX {
		return d.Join("chmod", "u+w", path)
	}
	return d.Join("attrib", "-r", path)
}

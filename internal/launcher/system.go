package launcher

import (
	"path"
	"strings"
)

// Mismatch is a sign that an entry was written for another operating system.
type Mismatch struct {
	System string // the one that it was written for
	Sign   string // the word that shows it
	Fatal  bool   // the entry cannot start here; otherwise only the server's own argument is odd
}

// Mismatch looks for a sign that the line, started in the folder cwd, was not written for goos.
// Found says whether its program exists on this machine, as a Windows program does under WSL.
func (l Line) Mismatch(goos, cwd string, found bool) (Mismatch, bool) {
	system := "Windows"
	isForeign := IsWindowsPath
	if goos == "windows" {
		system = "macOS or Linux"
		isForeign = isUnixPath
	}
	extension := strings.ToLower(path.Ext(l.Path))
	needsWindows := l.ViaCmd || has(".exe .cmd .bat .ps1", extension) || has("cmd powershell wsl", l.Program)
	switch {
	case goos == "windows" || !needsWindows:
	case found:
		return Mismatch{}, false
	case l.ViaCmd:
		return Mismatch{system, "cmd /c", true}, true
	default:
		return Mismatch{system, l.Path, true}, true
	}
	script, _ := l.Script()
	for _, needed := range []string{l.Path, cwd, script, l.Package.Text} {
		if isForeign(needed) {
			return Mismatch{system, needed, true}, true
		}
	}
	if IsShell(l.Program) || l.Engine { // its arguments may be for another machine
		return Mismatch{}, false
	}
	for _, arg := range l.Args {
		if isForeign(arg.Text) {
			return Mismatch{system, arg.Text, false}, true
		}
	}
	return Mismatch{}, false
}

// isUnixPath knows a path by its first folder, as Windows programs have options such as /c.
func isUnixPath(text string) bool {
	first, _, nested := strings.Cut(strings.TrimPrefix(text, "/"), "/")
	return strings.HasPrefix(text, "/") && nested && has("Users home usr opt bin Applications", first)
}

// WithoutCmd returns the program and arguments that cmd /c starts. Args are the entry's.
func (l Line) WithoutCmd(args []string) []string {
	words := args[l.pathArg:]
	if len(words) == 1 {
		words = strings.Fields(words[0])
	}
	return append([]string{strings.TrimSuffix(words[0], ".cmd")}, words[1:]...)
}

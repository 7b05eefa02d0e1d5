// Package launcher reads the command line of a server: which package or image a launcher such as npx, uvx or docker
// runs, at which version, with which options of its own, and which arguments are left for the server.
package launcher

import (
	"path"
	"slices"
	"strings"
)

// Word is a part of the command line, with its place among the entry's arguments.
type Word struct {
	Text   string
	Arg    int // the index of the argument that holds it
	Offset int // where it starts in that argument: after "--package=", or inside the one string that follows cmd /c
}

func (w Word) from(offset int) Word { return Word{w.Text[offset:], w.Arg, w.Offset + offset} }

// Line is what a command and its arguments mean.
type Line struct {
	Program  string // as ProgramName gives it; behind cmd /c, the program that cmd starts
	Path     string // Program as it is written
	ViaCmd   bool
	Engine   bool     // Program is docker or podman, and runs a container or a command in one
	Registry Registry // where Program gets its package; empty if it is no launcher

	Options   []Option  // the launcher's own
	OptionsAt int       // the index of the argument at which another option can go
	Package   Package   // what the launcher runs; its Text is empty if the line names none
	Others    []Package // what it installs beside that
	Command   Word      // the program to run, where an option such as --from names the package
	Args      []Word    // the server's

	pathArg int // behind cmd /c, the index of the argument that holds Path
}

// Read never fails: the line of a program that is no launcher has only Program, Path and Args.
func Read(command string, args []string) Line {
	words := make([]Word, len(args))
	for i, arg := range args {
		words[i] = Word{Text: arg, Arg: i}
	}
	line := Line{Program: ProgramName(command), Path: command, Args: words}
	if line.Program == "cmd" {
		line.passCmd()
	}
	for _, g := range grammars() {
		if slices.Contains(g.programs, line.Program) && g.read(&line, len(args)) {
			break
		}
	}
	return line
}

// ProgramName returns a command's base name in lower case, without the extension that it has on Windows.
func ProgramName(command string) string {
	name := strings.ToLower(strings.TrimSpace(command))
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	if extension := path.Ext(name); extension == ".cmd" || extension == ".exe" {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// passCmd moves on to the program behind cmd /c, unless cmd would do more than start it.
func (l *Line) passCmd() {
	start := slices.IndexFunc(l.Args, func(w Word) bool { return !has("/d /s /q", strings.ToLower(w.Text)) })
	if start < 0 || start == len(l.Args)-1 || !has("/c /k", strings.ToLower(l.Args[start].Text)) {
		return
	}
	words := l.Args[start+1:]
	if slices.ContainsFunc(words, func(w Word) bool { return strings.ContainsAny(w.Text, "&|<>\r\n") }) {
		return
	}
	if len(words) == 1 {
		words = fields(words[0])
		if len(words) == 0 || strings.ContainsAny(l.Args[start+1].Text, `"^`) {
			return
		}
	}
	l.Program = ProgramName(words[0].Text)
	l.Path = words[0].Text
	l.ViaCmd = true
	l.Args = words[1:]
	l.pathArg = words[0].Arg
}

func fields(joined Word) []Word {
	var words []Word
	for text := range strings.FieldsSeq(joined.Text) {
		joined = joined.from(strings.Index(joined.Text, text))
		words = append(words, Word{text, joined.Arg, joined.Offset})
		joined = joined.from(len(text))
	}
	return words
}

// has reports whether word is in a list that is written with spaces between its words.
func has(list, word string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}

// Packages returns all that the launcher installs, the one that it runs first.
func (l Line) Packages() []Package {
	if l.Package.Text == "" {
		return l.Others
	}
	return append([]Package{l.Package}, l.Others...)
}

// Option returns the last option with this long name, which is the one that counts.
func (l Line) Option(name string) (Option, bool) {
	for _, option := range slices.Backward(l.Options) {
		if option.Name == name {
			return option, true
		}
	}
	return Option{}, false
}

// IsOn reports whether the switch with this long name is set.
func (l Line) IsOn(name string) bool {
	option, given := l.Option(name)
	return given && option.Value.Text != "false" && option.Value.Text != "0"
}

// IsCertain reports whether the package is known for sure. It is not where it could be the value of an unknown option.
func (l Line) IsCertain() bool {
	return !slices.ContainsFunc(l.Options, func(o Option) bool {
		return o.Role == Unknown && o.Value.Text == "" && o.Arg+1 == l.Package.Arg
	})
}

// Replace returns a copy of the entry's arguments with text in the place of a word.
func Replace(args []string, word Word, text string) []string {
	args = slices.Clone(args)
	arg := args[word.Arg]
	args[word.Arg] = arg[:word.Offset] + text + arg[word.Offset+len(word.Text):]
	return args
}

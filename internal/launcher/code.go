package launcher

import (
	"path"
	"slices"
	"strings"
)

// Code is what an interpreter or a build tool is told to run. Paths start at the entry's folder.
type Code struct {
	Main     string    // a file or a folder; empty if a Module or one of the Packages runs
	Module   string    // a Python module, as the path that it has without its ending
	Files    []string  // other files and folders whose code runs too
	Packages []Package // what it fetches from a registry
	Imports  []string  // the names of npm packages that it loads from node_modules
	Options  []Option  // the interpreter's own
}

const scriptEndings = ".js .mjs .cjs .ts .mts .cts .tsx .py .jar .java .rb .php .sh .dll .go"

// Code returns what the line's interpreter runs. It reports false if the line has no interpreter,
// or does not tell: the code is in an argument, comes from a URL, or follows an unknown option.
func (l Line) Code() (Code, bool) {
	program := l.Program
	if l.Registry != "" {
		program = l.Package.Name // as in: npx tsx server.ts
	}
	if l.Command.Text != "" {
		return Code{}, false
	}
	reader := codeReader{}
	found := reader.read(withoutVersion(program), l.Args)
	return reader.Code, found
}

// Script returns the file that an interpreter runs, if the line plainly names one.
func (l Line) Script() (string, bool) {
	code, found := l.Code()
	return code.Main, found && hasScriptEnding(code.Main)
}

func hasScriptEnding(name string) bool { return has(scriptEndings, path.Ext(name)) }

// codeReader fills in a Code from left to right.
type codeReader struct {
	Code
	folder string // where an option such as --directory has moved to, with a final slash
}

func (r *codeReader) read(program string, words []Word) bool {
	known, isInterpreter := interpreterTable()[program]
	if !isInterpreter {
		return false
	}
	options, operands, hasVerb := known.splitArguments(words)
	if known.needsVerb && !hasVerb {
		return false
	}
	r.enterFolder(options)
	for _, option := range options {
		if !r.takeOption(known, option) {
			return false
		}
	}
	if r.Main != "" || r.Module != "" {
		return true
	}
	return len(operands) > 0 && r.takeOperands(program, known, operands)
}

// splitArguments returns the interpreter's own options, from before and after its verb, and the rest.
func (i interpreter) splitArguments(words []Word) (options []Option, operands []Word, hasVerb bool) {
	options, operands = i.readOptions(words)
	hasVerb = i.verb != "" && len(operands) > 0 && operands[0].Text == i.verb
	if hasVerb {
		afterVerb, rest := i.readOptions(operands[1:])
		options = append(options, afterVerb...)
		operands = rest
	}
	// Python and Java hand all that follows the module or the jar to the program.
	last := slices.IndexFunc(options, func(option Option) bool {
		return option.Role == Selects && has("--module -jar", option.Name)
	})
	if last >= 0 {
		return options[:last+1], nil, hasVerb
	}
	if len(operands) > 0 && operands[0].Text == "--" {
		operands = operands[1:]
	}
	return options, operands, hasVerb
}

func (r *codeReader) enterFolder(options []Option) {
	for _, option := range options {
		if option.Name == "--directory" {
			r.folder = option.Value.Text + "/"
		}
	}
}

// takeOption reports false for an option after which the line no longer tells what runs.
func (r *codeReader) takeOption(known interpreter, option Option) bool {
	value := option.Value.Text
	switch {
	case option.Role == Unknown:
		return startsWithAny(option.Name, known.harmless)
	case option.Role == Redirects:
		return false
	case option.Name == "--module":
		r.Module = r.inFolder(strings.ReplaceAll(value, ".", "/"))
	case option.Role == Selects:
		r.Main = r.inFolder(value)
	case option.Name == "--project":
		r.Files = append(r.Files, r.inFolder(value))
	case option.Role == Adds && known.registry != "":
		r.Packages = append(r.Packages, parsePackage(known.registry, option.Value, "=="))
	case option.Role == Adds:
		return r.takeImport(value)
	}
	r.Options = append(r.Options, option)
	return true
}

// takeImport reads what Node.js is told to load first: a path, or a package with or without a subpath.
func (r *codeReader) takeImport(specifier string) bool {
	switch {
	case strings.HasPrefix(specifier, "."), isAbsolute(specifier):
		r.Files = append(r.Files, specifier)
		return true
	case specifier == "", strings.ContainsAny(specifier, `:\`), strings.Contains(specifier, ".."):
		return false
	}
	parts := strings.Split(specifier, "/")
	name := parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	r.Imports = append(r.Imports, name)
	return true
}

func (r *codeReader) takeOperands(program string, known interpreter, operands []Word) bool {
	first := operands[0]
	switch {
	case program == "uv" && withoutVersion(first.Text) == "python":
		return r.read("python", operands[1:])
	case program == "go":
		return r.takeGoFiles(operands)
	case program == "deno" && strings.HasPrefix(first.Text, "npm:"):
		r.Packages = append(r.Packages, parsePackage(NPM, first.from(len("npm:")), "@"))
		return true
	case program == "cargo", first.Text == "-", isAddress(first.Text):
		return false
	case known.needsEnding && !hasScriptEnding(first.Text):
		return false
	}
	r.Main = r.inFolder(first.Text)
	return true
}

// takeGoFiles reads a folder, or a list of files. Any other word is a module that Go would fetch.
func (r *codeReader) takeGoFiles(operands []Word) bool {
	first := operands[0].Text
	isFile := strings.HasSuffix(first, ".go")
	if !isFile && !strings.HasPrefix(first, ".") && !isAbsolute(first) {
		return false
	}
	r.Main = r.inFolder(first)
	for _, next := range operands[1:] {
		if !isFile || !strings.HasSuffix(next.Text, ".go") {
			break
		}
		r.Files = append(r.Files, r.inFolder(next.Text))
	}
	return true
}

func (r *codeReader) inFolder(name string) string {
	if isAbsolute(name) {
		return name
	}
	return r.folder + name
}

// isAbsolute counts a path that starts with a variable, such as ${workspaceFolder}.
func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || strings.HasPrefix(name, "$") || IsWindowsPath(name)
}

// isAddress reports whether a word starts with a scheme, as https: and jsr: do.
func isAddress(word string) bool {
	scheme, _, found := strings.Cut(word, ":")
	return found && !isAbsolute(word) && !strings.ContainsAny(scheme, `/\`)
}

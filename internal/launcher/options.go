package launcher

import (
	"slices"
	"strings"
)

// Role says what an option does to the code that runs.
type Role int

// The roles.
const (
	Plain     Role = iota // nothing
	Unknown               // the launcher is not known to have it
	Selects               // its value is the package to run
	Adds                  // its value is a package to install as well
	Source                // its value is the registry that packages come from
	Redirects             // it makes other code run, or moves the launcher to other settings
)

// Option is one of the launcher's own. Its Word is the argument as written, which -it shares between two options.
type Option struct {
	Word
	Name  string // the long form where the launcher has one, such as --interactive
	Value Word
	Role  Role
}

// grammar is how a launcher reads its arguments. Each list has spaces between its words.
type grammar struct {
	programs []string
	verbs    []string // each is a way to say "run a package"; none for a program that does nothing else
	registry Registry

	short map[string]string // "-y" to "--yes"
	// The options by role. All but switches take a value.
	switches, valued, selects, adds, sources, redirects string

	engine       bool   // it is docker or podman
	clusters     bool   // -it is -i and -t
	interspersed bool   // its options may follow the package, up to "--"
	separator    string // goes between a package that stands alone and its version
}

// read fills in the line, and reports whether it is one that runs a package.
func (g grammar) read(line *Line, argCount int) bool {
	options, rest := g.readOptions(line.Args)
	if len(g.verbs) > 0 {
		var found bool
		rest, found = g.cutVerb(rest)
		if !found {
			return false
		}
	} else {
		options = nil
		rest = line.Args
	}
	line.Registry = g.registry
	line.Engine = g.engine
	line.OptionsAt = argCount
	if len(rest) > 0 {
		line.OptionsAt = rest[0].Arg
	}
	own, rest := g.readOptions(rest)
	line.Options = slices.Concat(options, own)
	line.Args = g.operands(line, rest)
	g.findPackages(line)
	return true
}

func (g grammar) cutVerb(words []Word) (rest []Word, found bool) {
	for _, verb := range g.verbs {
		parts := strings.Fields(verb)
		if len(words) >= len(parts) && slices.EqualFunc(words[:len(parts)], parts, func(w Word, part string) bool {
			return w.Text == part
		}) {
			return words[len(parts):], true
		}
	}
	return nil, false
}

// operands returns the words that are not the launcher's, and gives the line any option that stands among them.
func (g grammar) operands(line *Line, words []Word) []Word {
	var operands []Word
	for g.interspersed && len(words) > 0 && words[0].Text != "--" {
		var options []Option
		operands = append(operands, words[0])
		options, words = g.readOptions(words[1:])
		line.Options = append(line.Options, options...)
	}
	if len(words) > 0 && words[0].Text == "--" {
		words = words[1:]
	}
	return append(operands, words...)
}

func (g grammar) findPackages(line *Line) {
	for _, option := range line.Options {
		switch {
		case option.Role == Selects && line.Package.Text == "":
			line.Package = parsePackage(g.registry, option.Value, "==")
		case option.Role == Selects, option.Role == Adds:
			line.Others = append(line.Others, parsePackage(g.registry, option.Value, "=="))
		}
	}
	switch {
	case len(line.Args) == 0, g.registry == "":
	case line.Package.Text != "":
		line.Command = line.Args[0]
		line.Args = line.Args[1:]
	default:
		line.Package = parsePackage(g.registry, line.Args[0], g.separator)
		line.Args = line.Args[1:]
	}
}

// readOptions reads up to the first word that is no option.
func (g grammar) readOptions(words []Word) (options []Option, rest []Word) {
	for len(words) > 0 && len(words[0].Text) > 1 && words[0].Text[0] == '-' && words[0].Text != "--" {
		inWord, wantsValue := g.readWord(words[0])
		words = words[1:]
		if wantsValue && len(words) > 0 {
			inWord[len(inWord)-1].Value = words[0]
			words = words[1:]
		}
		options = append(options, inWord...)
	}
	return options, words
}

// readWord returns the options in one argument, and whether the next argument is the value of the last.
func (g grammar) readWord(word Word) (options []Option, wantsValue bool) {
	if !g.clusters || strings.HasPrefix(word.Text, "--") {
		name, _, joined := strings.Cut(word.Text, "=")
		option, takesValue := g.option(word, name)
		if joined {
			option.Value = word.from(len(name) + 1)
		}
		return []Option{option}, takesValue && !joined
	}
	for i := 1; i < len(word.Text); i++ {
		option, takesValue := g.option(word, "-"+word.Text[i:i+1])
		switch rest := word.from(i + 1); {
		case strings.HasPrefix(rest.Text, "="):
			option.Value = rest.from(1)
			return append(options, option), false
		case takesValue, option.Role == Unknown:
			option.Value = rest
			return append(options, option), takesValue && rest.Text == ""
		}
		options = append(options, option)
	}
	return options, false
}

func (g grammar) option(word Word, name string) (option Option, takesValue bool) {
	if long, ok := g.short[name]; ok {
		name = long
	}
	option = Option{Word: word, Name: name}
	switch {
	case has(g.switches, name):
		return option, false
	case has(g.valued, name):
	case has(g.selects, name):
		option.Role = Selects
	case has(g.adds, name):
		option.Role = Adds
	case has(g.sources, name), g.registry == NPM && strings.HasSuffix(name, ":registry"): // --@acme:registry
		option.Role = Source
	case has(g.redirects, name):
		option.Role = Redirects
	default:
		// npm takes an option that it does not know for a switch, and so runs the word after it.
		// Nearly all of an engine's options take a value, and its switches are all listed.
		option.Role = Unknown
		return option, g.engine
	}
	return option, true
}

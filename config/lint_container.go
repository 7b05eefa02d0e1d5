package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/launcher"
	"clinectl/internal/lazy"
)

// checkContainer reports the options of docker and podman that keep a container from being an MCP server.
func (e entryLinter) checkContainer() {
	if !e.line.Engine || e.line.OptionsAt >= len(e.args) {
		return
	}
	for _, flag := range []struct{ name, letter, effect string }{
		{"--tty", "t", "asks for a terminal, which Cline does not give a server"},
		{"--detach", "d", "sends the container to the background, where Cline cannot talk to it"},
	} {
		option, _ := e.line.Option(flag.name)
		if e.line.IsOn(flag.name) {
			shown := flag.name
			if !strings.HasPrefix(option.Text, "--") {
				shown = "-" + flag.letter
			}
			e.warn(ruleContainer, host.All, e.args[option.Arg], fmt.Sprintf("%s's %s %s", e.line.Program, shown, flag.effect),
				"remove "+shown+", and keep -i", e.dropSwitch(option, flag.letter)...)
		}
	}
	if _, attaches := e.line.Option("--attach"); !attaches && !e.line.IsOn("--interactive") {
		fix := e.addOptions("-i")
		if off, given := e.line.Option("--interactive"); given {
			fix = e.dropSwitch(off, "i")
		}
		e.warn(ruleContainer, host.All, e.args[e.line.OptionsAt],
			e.line.Program+" lacks -i, so the container gets no input and the server ends at once", "add -i before the image", fix...)
	}
	e.checkUnpassed(e.checkPassing())
}

// dropSwitch removes a switch, which may share its argument with others, as in -it.
func (e entryLinter) dropSwitch(option launcher.Option, letter string) []diag.Edit {
	if !strings.HasPrefix(option.Text, "--") && option.Text != "-"+letter && option.Value.Text == "" {
		return e.replaceWord(option.Word, strings.Replace(option.Text, letter, "", 1))
	}
	sharesWord := func(other launcher.Option) bool { return other.Arg == option.Arg && other.Name != option.Name }
	if e.args[option.Arg].Str != option.Text || slices.ContainsFunc(e.line.Options, sharesWord) {
		return nil
	}
	return cut(lastValue(e.launch, "args"), e.args[option.Arg])
}

// addOptions puts words first among the launcher's options, unless cmd /c has the whole line in one argument.
func (e entryLinter) addOptions(words ...string) []diag.Edit {
	if e.line.ViaCmd && strings.Contains(e.args[e.line.OptionsAt].Str, e.line.Path+" ") {
		return nil
	}
	return e.insertItems(e.args[e.line.OptionsAt], words)
}

// passedReference matches a value of -e that counts on a shell: ${X}, or X=${X}.
var passedReference = lazy.Pattern(`^(?:(\w+)=)?(?:\$\{(env:)?(\w+)\}|\$(\w+)|%(\w+)%)$`)

// meantToPass returns the variable that an option of a container engine names by a reference, where its bare name belongs.
func (e entryLinter) meantToPass(option launcher.Option) (string, bool) {
	if option.Name != "--env" || !strings.ContainsAny(option.Value.Text, "$%") {
		return "", false
	}
	parts := passedReference().FindStringSubmatch(option.Value.Text)
	if parts == nil || e.line.ViaCmd && parts[1] != "" && parts[5] != "" { // cmd does expand X=%X%
		return "", false
	}
	assigned := parts[1]
	forCline := parts[2] != ""
	name := parts[3] + parts[4] + parts[5]
	_, inEntry := e.server.Env[name]
	return name, assigned == "" || assigned == name && inEntry && !forCline
}

// checkPassing reports each -e that does not pass the variable that it means, and returns those variables.
func (e entryLinter) checkPassing() (meant []string) {
	for _, option := range e.line.Options {
		at := e.args[option.Value.Arg]
		if name, wrong := e.meantToPass(option); wrong {
			meant = append(meant, name)
			message := fmt.Sprintf("-e %s does not pass %s in: no shell stands between Cline and %s, and -e takes a name",
				option.Value.Text, name, e.line.Program)
			hint := fmt.Sprintf(`write -e %s, and keep its value in "env"`, name)
			e.warn(ruleContainer, host.All, at, message, hint, e.replaceWord(option.Value, name)...)
		} else if value, joined := strings.CutPrefix(at.Str, "-e "); joined && option.Name == "--env" {
			name, _, _ := strings.Cut(value, "=")
			meant = append(meant, name)
			e.warn(ruleContainer, host.All, at, fmt.Sprintf("-e and its variable are one argument, which %s refuses", e.line.Program),
				"make them two arguments", replace(at, Raw("-e")+e.separator(at)+Raw(strings.TrimSpace(value)))...)
		}
	}
	return meant
}

func (e entryLinter) checkUnpassed(meant []string) {
	if _, fromFile := e.line.Option("--env-file"); fromFile || e.line.IsOn("--env-host") { // a file can pass one in by its name
		return
	}
	var names, options []string
	for _, name := range slices.Sorted(maps.Keys(e.server.Env)) {
		refers := func(arg gjson.Result) bool {
			return strings.ContainsAny(arg.Str, "$%") && strings.Contains(arg.Str, name)
		}
		if !e.line.PassesIn(name) && !launcher.IsEngineVariable(name) && !slices.Contains(meant, name) &&
			!slices.ContainsFunc(e.args, refers) {
			names = append(names, name)
			options = append(options, "-e", name)
		}
	}
	if names != nil {
		e.warn(ruleContainer, host.All, memberOf(e.launch, lastValue(e.launch, "env")).Key,
			fmt.Sprintf(`%s in "env" reaches only %s itself: no -e passes it into the container`, strings.Join(names, ", "),
				e.line.Program),
			"add "+strings.Join(options, " ")+" before the image", e.addOptions(options...)...)
	}
}

package catalog

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/launcher"
	"clinectl/internal/servers/draft"
)

type registryPackage struct {
	RegistryType    string
	RegistryBaseURL string
	Identifier      string
	Version         string
	RuntimeHint     string
	Transport       struct{ Type string }

	RuntimeArguments     []registryInput
	PackageArguments     []registryInput
	EnvironmentVariables []registryInput
}

type registryRemote struct {
	Type      string
	URL       string
	Headers   []registryInput
	Variables map[string]registryInput
}

// runner starts the packages of one registry type.
type runner struct {
	command      string
	args         []string
	publicDomain string // where the command looks unless it is told otherwise
	sourceFlag   string // tells it otherwise
}

const docker = "docker"

var runners = map[string]runner{
	"npm":   {"npx", []string{"-y"}, "npmjs.org", "--registry"},
	"pypi":  {"uvx", nil, "pypi.org", "--default-index"},
	"oci":   {docker, []string{"run", "-i", "--rm"}, "docker.io", ""},
	"nuget": {"dnx", []string{"--yes"}, "nuget.org", "--source"},
}

func (r registryRemote) draft(transport config.Transport) draft.Draft {
	d := draft.Draft{Server: config.Server{Type: transport, Headers: map[string]string{}}}
	address := registryInput{Value: r.URL, Variables: r.Variables, IsRequired: true, isRemote: true}
	d.Server.URL = address.text(&d, "")
	for _, header := range r.Headers {
		header.isRemote = true
		d.Server.Headers[header.Name] = header.text(&d, header.Name)
	}
	return d
}

func (p registryPackage) draft(serverVersion string) (draft.Draft, error) {
	run, isKnown := runners[p.RegistryType]
	switch {
	case !isKnown:
		return draft.Draft{}, fmt.Errorf("clinectl cannot run a package of the type %q", p.RegistryType)
	case p.Transport.Type != "" && p.Transport.Type != string(config.Stdio):
		return draft.Draft{}, fmt.Errorf("its package serves %s, so it has to be running before Cline dials it",
			p.Transport.Type)
	case p.Identifier == "" || strings.HasPrefix(p.Identifier, "-"):
		return draft.Draft{}, fmt.Errorf("%q is not the name of a package", p.Identifier)
	}
	if run.command != docker { // an image's tags need not follow the listing's versions
		p.Version = cmp.Or(p.Version, serverVersion)
	}
	b := commandBuilder{registryPackage: p, run: run, args: slices.Clone(run.args)}
	b.draft.Server = config.Server{Type: config.Stdio, Command: run.command, Env: map[string]string{}}
	b.addRunnerArguments()
	b.addVariables()
	b.addPackage()
	b.addServerArguments()
	b.draft.Server.Args = b.args
	if !p.isRunBy(b.draft.Server.Launch()) {
		return b.draft, fmt.Errorf("its arguments would make %s run something other than %s", run.command, p.Identifier)
	}
	return b.draft, nil
}

// isRunBy reports whether a command line is sure to install the listed package.
func (p registryPackage) isRunBy(line launcher.Line) bool {
	name := launcher.Parse(line.Registry, p.Identifier).Name
	isListed := func(found launcher.Package) bool { return strings.HasSuffix(found.Name, name) }
	return line.IsCertain() && (name == "" || slices.ContainsFunc(line.Packages(), isListed))
}

// commandBuilder puts together the command line that runs a package, from left to right.
type commandBuilder struct {
	registryPackage
	run   runner
	args  []string
	draft draft.Draft
}

func (b *commandBuilder) report(format string, args ...any) {
	b.draft.Findings = append(b.draft.Findings, listingFinding(fmt.Sprintf(format, args...), ""))
}

func (b *commandBuilder) addRunnerArguments() {
	if b.RuntimeHint != "" && b.RuntimeHint != b.run.command {
		if len(b.RuntimeArguments) > 0 {
			b.report("the listing's arguments for %s are left out, as %s starts the package",
				b.RuntimeHint, b.run.command)
		}
		return
	}
	b.moveServerArguments()
	for _, arg := range arguments(&b.draft, b.RuntimeArguments) {
		if !slices.Contains(b.run.args, arg) {
			b.args = append(b.args, arg)
		}
	}
}

// moveServerArguments moves the runtime arguments that are not the runner's behind the package.
// In front of it, the runner would take their value for the package to run.
func (b *commandBuilder) moveServerArguments() {
	var kept, moved []registryInput
	var names []string
	var isPastPackage, awaitsValue bool
	for _, arg := range b.RuntimeArguments {
		word := arg.Value
		if arg.isNamed() {
			word = arg.Name
		}
		isPackage := word == b.Identifier || strings.HasPrefix(word, b.Identifier+"@") || arg.Value == b.Identifier
		isPastPackage = isPastPackage || isPackage
		isOption, takesValue := b.run.readOption(word)
		if isPastPackage || isOption || awaitsValue || slices.Contains(b.run.args, word) {
			kept = append(kept, arg)
		} else {
			moved = append(moved, arg)
			names = append(names, cmp.Or(word, arg.ValueHint, "a value"))
		}
		// A named argument brings its own value. A positional one is followed by it.
		awaitsValue = !awaitsValue && isOption && takesValue && !arg.isNamed()
	}
	if moved != nil {
		b.report("the listing gives %s to %s, which does not take that, so it goes to the server instead",
			strings.Join(names, ", "), b.run.command)
	}
	b.RuntimeArguments = kept
	b.PackageArguments = slices.Concat(moved, b.PackageArguments)
}

// readOption tries a word in a sample command line, to see what the runner makes of it.
func (r runner) readOption(word string) (isOption, takesValue bool) {
	line := launcher.Read(r.command, slices.Concat(r.args, []string{word, "value", "package"}))
	isUnknown := slices.ContainsFunc(line.Options, func(option launcher.Option) bool {
		return option.Role == launcher.Unknown
	})
	return strings.HasPrefix(word, "-") && !isUnknown, line.Package.Text != "value"
}

func (b *commandBuilder) addVariables() {
	for _, variable := range b.EnvironmentVariables {
		var passOn []string
		if b.run.command == docker { // by name only, so that the value does not show in ps
			passOn = []string{"-e", variable.Name}
		}
		value := variable.text(&b.draft, variable.Name)
		b.draft.Server.Env[variable.Name] = value
		dropTogether(&b.draft, value, passOn)
		b.args = append(b.args, passOn...)
	}
}

// addPackage adds the package, pinned, and the place that it comes from.
func (b *commandBuilder) addPackage() {
	source := b.privateSource()
	if source != nil && b.run.command != docker {
		b.args = append(b.args, b.run.sourceFlag, source.String())
	}
	pinned := b.pinnedName(source)
	if !hasVersion(pinned) || strings.HasSuffix(pinned, "latest") {
		b.report("the listing names no exact version of %s, so each start may run newer code", b.Identifier)
	}
	i := slices.Index(b.args, b.Identifier)
	if i < 0 {
		b.args = append(b.args, pinned)
		return
	}
	// The listing has named the package itself, as in "--from PACKAGE COMMAND".
	b.args[i] = pinned
	isSelected := i > 0 && slices.Contains([]string{"--from", "--package", "-p"}, b.args[i-1])
	lacksCommand := i == len(b.args)-1 && len(b.PackageArguments) == 0
	if isSelected && lacksCommand {
		b.args = append(b.args, path.Base(b.Identifier))
	}
}

func (b *commandBuilder) pinnedName(source *url.URL) string {
	name := b.Identifier
	if b.run.command != docker {
		return strings.TrimSuffix(name+"@"+b.Version, "@")
	}
	first, _, _ := strings.Cut(name, "/")
	namesRegistry := strings.ContainsAny(first, ".:")
	if source != nil && !namesRegistry {
		name = source.Host + "/" + name
	}
	if hasVersion(name) || b.Version == "" {
		return name
	}
	return name + ":" + b.Version
}

func hasVersion(name string) bool { return strings.ContainsAny(path.Base(name), ":@") }

// privateSource returns the package's registry, or nil for the public one. Without it, a
// stranger's public package of that name would run.
func (b *commandBuilder) privateSource() *url.URL {
	source, err := url.Parse(b.RegistryBaseURL)
	if err != nil || source.Host == "" || strings.HasSuffix("."+source.Hostname(), "."+b.run.publicDomain) {
		return nil
	}
	return source
}

func (b *commandBuilder) addServerArguments() {
	own := arguments(&b.draft, b.PackageArguments)
	if b.run.command == "dnx" && len(own) > 0 {
		b.args = append(b.args, "--")
	}
	b.args = append(b.args, own...)
}

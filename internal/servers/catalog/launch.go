package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/launcher"
	"clinectl/internal/lazy"
	"clinectl/internal/redact"
	"clinectl/internal/servers/draft"
)

type registryPackage struct {
	RegistryType, RegistryBaseURL, Identifier, Version, RuntimeHint string
	Transport                                                       struct{ Type string }
	RuntimeArguments, PackageArguments, EnvironmentVariables        []registryInput
}

type registryRemote struct {
	Type, URL string
	Headers   []registryInput
	Variables map[string]registryInput
}

// registryInput is a variable, a header or an argument of a server.json.
type registryInput struct {
	Type, Name, ValueHint               string
	Description, Value, Default, Format string
	IsRequired, IsSecret                bool
	Choices                             []string
	Variables                           map[string]registryInput

	isRemote bool // a URL or a header, where braces are never meant as they stand
}

// runner starts the packages of one registry type.
type runner struct {
	registryType, command string
	args                  []string
	publicDomain          string // where the command looks unless it is told otherwise
	sourceFlag            string // tells it otherwise
}

const docker = "docker"

var runners = []runner{
	{"npm", "npx", []string{"-y"}, "npmjs.org", "--registry"},
	{"pypi", "uvx", nil, "pypi.org", "--default-index"},
	{"oci", docker, []string{"run", "-i", "--rm"}, "docker.io", ""},
	{"nuget", "dnx", []string{"--yes"}, "nuget.org", "--source"},
}

func (p registryPackage) draft(serverVersion string) (draft.Draft, error) {
	i := slices.IndexFunc(runners, func(r runner) bool { return r.registryType == p.RegistryType })
	switch {
	case i < 0:
		return draft.Draft{}, fmt.Errorf("clinectl cannot run a package of the type %q", p.RegistryType)
	case p.Transport.Type != "" && p.Transport.Type != string(config.Stdio):
		return draft.Draft{}, fmt.Errorf("its package serves %s, so it has to be running before Cline dials it", p.Transport.Type)
	case p.Identifier == "" || strings.HasPrefix(p.Identifier, "-"):
		return draft.Draft{}, fmt.Errorf("%q is not the name of a package", p.Identifier)
	}
	run := runners[i]
	d := draft.Draft{Server: config.Server{Type: config.Stdio, Command: run.command, Env: map[string]string{}}}
	args := slices.Clone(run.args)
	if p.RuntimeHint == "" || p.RuntimeHint == run.command {
		p = p.withOwnArgumentsLast(&d, run)
		listed := arguments(&d, p.RuntimeArguments)
		args = append(args, slices.DeleteFunc(listed, func(arg string) bool { return slices.Contains(run.args, arg) })...)
	} else if len(p.RuntimeArguments) > 0 {
		message := fmt.Sprintf("the listing's arguments for %s are left out, as %s starts the package", p.RuntimeHint, run.command)
		d.Findings = append(d.Findings, listingFinding(message, ""))
	}
	for _, variable := range p.EnvironmentVariables {
		var passOn []string
		if run.command == docker { // by name only, so that the value does not show in ps
			passOn = []string{"-e", variable.Name}
		}
		d.Server.Env[variable.Name] = variable.text(&d, variable.Name)
		dropTogether(&d, d.Server.Env[variable.Name], passOn)
		args = append(args, passOn...)
	}
	if run.command == docker { // an image's tags need not follow the listing's versions
		serverVersion = ""
	}
	args = p.appendPackage(&d, run, args, cmp.Or(p.Version, serverVersion))
	own := arguments(&d, p.PackageArguments)
	if run.command == "dnx" && len(own) > 0 {
		args = append(args, "--")
	}
	d.Server.Args = slices.Concat(args, own)
	line := d.Server.Launch()
	if !line.IsCertain() || launcher.Parse(line.Registry, p.Identifier).Name != "" && !slices.ContainsFunc(line.Packages(), p.isListed) {
		return d, fmt.Errorf("its arguments would make %s run something other than %s", run.command, p.Identifier)
	}
	return d, nil
}

func (p registryPackage) isListed(found launcher.Package) bool {
	return strings.HasSuffix(found.Name, launcher.Parse(found.Registry, p.Identifier).Name)
}

// withOwnArgumentsLast moves the runtime arguments that are not the runner's behind the package. Before it, the runner
// would take their value for the package to run.
func (p registryPackage) withOwnArgumentsLast(d *draft.Draft, run runner) registryPackage {
	var kept, moved []registryInput
	var names []string
	passedPackage, awaitsValue := false, false
	for _, arg := range p.RuntimeArguments {
		word := arg.Value
		if arg.Type == "named" {
			word = arg.Name
		}
		isPackage := word == p.Identifier || strings.HasPrefix(word, p.Identifier+"@") || arg.Value == p.Identifier
		line := launcher.Read(run.command, append(slices.Clone(run.args), word, "value", "package"))
		isOption := strings.HasPrefix(word, "-") && !slices.ContainsFunc(line.Options, func(o launcher.Option) bool {
			return o.Role == launcher.Unknown
		})
		if passedPackage || isPackage || isOption || awaitsValue || slices.Contains(run.args, word) {
			kept = append(kept, arg)
		} else {
			moved, names = append(moved, arg), append(names, cmp.Or(word, arg.ValueHint, "a value"))
		}
		passedPackage = passedPackage || isPackage
		awaitsValue = !awaitsValue && isOption && arg.Type != "named" && line.Package.Text != "value"
	}
	if moved != nil {
		const message = "the listing gives %s to %s, which does not take that, so it goes to the server instead"
		d.Findings = append(d.Findings, listingFinding(fmt.Sprintf(message, strings.Join(names, ", "), run.command), ""))
	}
	p.RuntimeArguments, p.PackageArguments = kept, slices.Concat(moved, p.PackageArguments)
	return p
}

// appendPackage adds the package, pinned, and the place that it comes from.
func (p registryPackage) appendPackage(d *draft.Draft, run runner, args []string, version string) []string {
	name, source := p.Identifier, p.privateSource(run)
	pinned := name + "@" + version
	switch {
	case run.command == docker:
		if first, _, _ := strings.Cut(name, "/"); source != nil && !strings.ContainsAny(first, ".:") {
			name = source.Host + "/" + name
		}
		if pinned = name + ":" + version; strings.ContainsAny(path.Base(name), ":@") {
			pinned = name
		}
	case source != nil:
		args = append(args, run.sourceFlag, source.String())
	}
	if pinned = strings.TrimRight(pinned, "@:"); pinned == name && version == "" && !strings.ContainsAny(path.Base(name), ":@") ||
		strings.HasSuffix(pinned, "latest") {
		d.Findings = append(d.Findings,
			listingFinding("the listing names no exact version of "+p.Identifier+", so each start may run newer code", ""))
	}
	// With "--from PACKAGE COMMAND" the listing has named the package itself.
	if i := slices.Index(args, p.Identifier); i >= 0 {
		if args[i] = pinned; i == len(args)-1 && i > 0 && slices.Contains([]string{"--from", "--package", "-p"}, args[i-1]) &&
			len(p.PackageArguments) == 0 {
			return append(args, path.Base(p.Identifier))
		}
		return args
	}
	return append(args, pinned)
}

// privateSource returns the package's registry, or nil for the public one. Without it, a stranger's public package of that name would run.
func (p registryPackage) privateSource(run runner) *url.URL {
	source, err := url.Parse(p.RegistryBaseURL)
	if err != nil || source.Host == "" || strings.HasSuffix("."+source.Hostname(), "."+run.publicDomain) {
		return nil
	}
	return source
}

func (r registryRemote) draft(transport config.Transport) draft.Draft {
	d := draft.Draft{Server: config.Server{Type: transport, Headers: map[string]string{}}}
	d.Server.URL = registryInput{Value: r.URL, Variables: r.Variables, IsRequired: true, isRemote: true}.text(&d, "")
	for _, header := range r.Headers {
		header.isRemote = true
		d.Server.Headers[header.Name] = header.text(&d, header.Name)
	}
	return d
}

func arguments(d *draft.Draft, listed []registryInput) []string {
	var args []string
	for _, arg := range listed {
		var words []string
		if arg.Type == "named" {
			words = []string{arg.Name}
			if arg.Value == "" && arg.isSwitch() {
				if cmp.Or(arg.Default, fmt.Sprint(arg.IsRequired)) == "true" {
					args = append(args, arg.Name)
				} else if arg.Format == "boolean" {
					id := strings.TrimLeft(arg.Name, "-")
					args = append(args,
						d.Need(draft.Input{ID: id, Description: arg.Description, Choices: []string{"true", "false"}, Switch: arg.Name}))
				}
				continue
			}
		}
		value := arg.text(d, cmp.Or(strings.TrimLeft(arg.Name, "-"), arg.ValueHint, "argument"))
		words = append(words, value)
		dropTogether(d, value, words)
		args = append(args, words...)
	}
	return args
}

// isSwitch reports whether a named argument takes no value. The schema cannot say so, so publishers mark it
// as a boolean or, for the runners' own switches, give only the name.
func (in registryInput) isSwitch() bool {
	return in.Format == "boolean" || slices.Contains([]string{"-y", "--yes", "-i", "--interactive", "--rm", "--init"}, in.Name)
}

// text returns the input's value, with a marker for each part that the person gives.
func (in registryInput) text(d *draft.Draft, id string) string {
	if in.Value == "" {
		return d.Need(draft.Input{
			ID: id, Description: in.Description, Default: in.Default, Choices: in.Choices,
			Required: in.IsRequired, Secret: in.IsSecret || redact.IsSecretName(id),
		})
	}
	var replacements []string
	in.Variables = in.withUndeclared(id)
	for _, name := range slices.Sorted(maps.Keys(in.Variables)) {
		if part := "{" + name + "}"; strings.Contains(in.Value, part) {
			variable := in.Variables[name]
			variable.IsRequired, variable.IsSecret = variable.IsRequired || in.IsRequired, variable.IsSecret || in.IsSecret
			replacements = append(replacements, part, variable.text(d, name))
		}
	}
	return strings.NewReplacer(replacements...).Replace(in.Value)
}

var blank = lazy.Pattern(`(?:^|[^$])\{([A-Za-z][\w-]*)\}`)

// withUndeclared returns the input's variables, and the blanks such as {api_key} that its publisher forgot to declare.
func (in registryInput) withUndeclared(id string) map[string]registryInput {
	all := map[string]registryInput{}
	for _, found := range blank().FindAllStringSubmatch(in.Value, -1) {
		if in.IsSecret || in.isRemote || redact.IsSecretName(id) || redact.IsSecretName(found[1]) {
			all[found[1]] = registryInput{Description: in.Description, IsRequired: true, IsSecret: redact.IsSecretName(id)}
		}
	}
	maps.Copy(all, in.Variables)
	return all
}

// dropTogether makes args go when an input in value is left out.
func dropTogether(d *draft.Draft, value string, args []string) {
	for i, in := range d.Inputs {
		if in.Args == nil && strings.Contains(value, in.Marker()) {
			d.Inputs[i].Args = args
		}
	}
}

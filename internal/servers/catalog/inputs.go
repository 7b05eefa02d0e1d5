package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"clinectl/internal/lazy"
	"clinectl/internal/redact"
	"clinectl/internal/servers/draft"
)

// registryInput is a variable, a header or an argument of a server.json.
type registryInput struct {
	Type        string
	Name        string
	ValueHint   string
	Description string
	Value       string
	Default     string
	Format      string
	IsRequired  bool
	IsSecret    bool
	Choices     []string
	Variables   map[string]registryInput

	isRemote bool // a URL or a header, where braces are never meant as they stand
}

func (in registryInput) isNamed() bool { return in.Type == "named" }

// arguments returns the words of a list of arguments, and adds their inputs to the draft.
func arguments(d *draft.Draft, listed []registryInput) []string {
	var args []string
	for _, arg := range listed {
		if arg.isSwitch() {
			args = append(args, arg.switchWords(d)...)
			continue
		}
		var words []string
		if arg.isNamed() {
			words = append(words, arg.Name)
		}
		id := cmp.Or(strings.TrimLeft(arg.Name, "-"), arg.ValueHint, "argument")
		value := arg.text(d, id)
		words = append(words, value)
		dropTogether(d, value, words)
		args = append(args, words...)
	}
	return args
}

// isSwitch reports whether an argument is an option without a value. The schema cannot say so, so
// publishers mark it as a boolean or, for the runners' own switches, give only the name.
func (in registryInput) isSwitch() bool {
	runnerSwitches := []string{"-y", "--yes", "-i", "--interactive", "--rm", "--init"}
	return in.isNamed() && in.Value == "" && (in.Format == "boolean" || slices.Contains(runnerSwitches, in.Name))
}

func (in registryInput) switchWords(d *draft.Draft) []string {
	isOn := in.Default == "true" || in.Default == "" && in.IsRequired
	if isOn {
		return []string{in.Name}
	}
	if in.Format != "boolean" {
		return nil
	}
	marker := d.Need(draft.Input{
		ID:          strings.TrimLeft(in.Name, "-"),
		Description: in.Description,
		Choices:     []string{"true", "false"},
		Switch:      in.Name,
	})
	return []string{marker}
}

// text returns the input's value, with a marker for each part that the person gives.
func (in registryInput) text(d *draft.Draft, id string) string {
	if in.Value == "" {
		return d.Need(draft.Input{
			ID:          id,
			Description: in.Description,
			Default:     in.Default,
			Choices:     in.Choices,
			Required:    in.IsRequired,
			Secret:      in.IsSecret || redact.IsSecretName(id),
		})
	}
	var replacements []string
	variables := in.allVariables(id)
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		part := "{" + name + "}"
		if !strings.Contains(in.Value, part) {
			continue
		}
		variable := variables[name]
		variable.IsRequired = variable.IsRequired || in.IsRequired
		variable.IsSecret = variable.IsSecret || in.IsSecret
		replacements = append(replacements, part, variable.text(d, name))
	}
	return strings.NewReplacer(replacements...).Replace(in.Value)
}

var blank = lazy.Pattern(`(?:^|[^$])\{([A-Za-z][\w-]*)\}`)

// allVariables returns the input's variables, and the blanks such as {api_key} that its publisher
// forgot to declare.
func (in registryInput) allVariables(id string) map[string]registryInput {
	all := map[string]registryInput{}
	for _, found := range blank().FindAllStringSubmatch(in.Value, -1) {
		name := found[1]
		if in.IsSecret || in.isRemote || redact.IsSecretName(id) || redact.IsSecretName(name) {
			all[name] = registryInput{Description: in.Description, IsRequired: true, IsSecret: redact.IsSecretName(id)}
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

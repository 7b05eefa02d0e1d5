package importer

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/redact"
	"clinectl/internal/servers/draft"
)

// declaredInput describes a value that the other client asks the person for, and keeps elsewhere.
type declaredInput struct {
	id       string
	settings gjson.Result

	// Only a bundle or a plugin has optional inputs. There an input is optional unless it says "required".
	mayBeOptional bool
}

// inputsOf reads VS Code's list of inputs, and the user_config of a bundle or a plugin.
func inputsOf(object gjson.Result) []declaredInput {
	var inputs []declaredInput
	for _, item := range config.Items(field(object, "inputs")) {
		inputs = append(inputs, declaredInput{id: field(item, "id").Str, settings: item})
	}
	for _, member := range config.Members(field(object, "user_config")) {
		inputs = append(inputs, declaredInput{id: member.Key.Str, settings: member.Value, mayBeOptional: true})
	}
	return inputs
}

// input returns what the document says about the input of this ID.
func (e *entry) input(id string) draft.Input {
	input := draft.Input{ID: id, Required: true, Secret: redact.IsSecretName(id)}
	for _, declared := range e.inputs {
		if declared.id != id {
			continue
		}
		setting := func(key string) gjson.Result { return field(declared.settings, key) }
		input.Description = cmp.Or(setting("description").Str, setting("title").Str)
		input.Secret = input.Secret || setting("password").Bool() || setting("sensitive").Bool()
		input.Required = !declared.mayBeOptional || setting("required").Bool()
		// The default may be a list, such as several folders. An input holds one value, so take the first.
		if defaults := setting("default").Array(); len(defaults) > 0 {
			input.Default = strings.ReplaceAll(defaults[0].String(), "${HOME}", e.env.Home())
		}
		for _, option := range config.Items(setting("options")) {
			input.Choices = append(input.Choices, cmp.Or(option.Str, field(option, "value").Str))
		}
	}
	return input
}

package probe

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/bom"
	"clinectl/internal/diag"
)

// Arguments are those of one call, as JSON values by name.
type Arguments map[string]json.RawMessage

// ParseArguments reads a JSON object. Blank text gives none.
func ParseArguments(text string) (Arguments, error) {
	arguments := Arguments{}
	text = strings.TrimSpace(bom.Trim(text))
	if text == "" {
		return arguments, nil
	}
	const hint = `write it as: --args '{"name": "value"}'`
	if !strings.HasPrefix(text, "{") {
		return nil, diag.Usage("--args must be a JSON object").WithHint(hint)
	}
	if err := json.Unmarshal([]byte(text), &arguments); err != nil {
		return nil, diag.Usage("--args is not valid JSON: %w", err).WithHint(hint)
	}
	return arguments, nil
}

// Set adds NAME=value pairs, each typed by the tool's schema. A list takes JSON, or a pair for each item.
func (a Arguments) Set(tool Tool, pairs []string) error {
	parameters := tool.Parameters()
	lists := map[string][]string{}
	for _, pair := range pairs {
		name, text, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return diag.Usage("an argument is written NAME=value")
		}
		var parameter Parameter
		if i := slices.IndexFunc(parameters, func(p Parameter) bool { return p.Name == name }); i >= 0 {
			parameter = parameters[i]
		}
		value, fits := typed(text, parameter.Types)
		if !fits && slices.Contains(parameter.Types, "array") && !strings.HasPrefix(text, "[") {
			value, fits = typed(text, parameter.itemTypes)
			lists[name] = append(lists[name], value)
			value = "[" + strings.Join(lists[name], ",") + "]"
		}
		if !fits {
			return diag.Usage("the value of %s does not fit its type, %s", name, parameter.Type()).
				WithHint("write it as JSON does, or send it regardless with --args")
		}
		a[name] = json.RawMessage(value)
	}
	return nil
}

// typed returns text as a JSON value of one of types.
// Text is a string only if it is nothing else that is allowed.
func typed(text string, types []string) (value string, fits bool) {
	allows := func(name string) bool { return len(types) == 0 || slices.Contains(types, name) }
	lower := strings.ToLower(text)
	if (lower == "true" || lower == "false") && allows("boolean") && !allows("string") {
		return lower, true
	}
	if json.Valid([]byte(text)) {
		parsed := gjson.Parse(text)
		schemaTypes := map[string]string{
			anObject: "object", aList: "array", aBoolean: "boolean", aNumber: "number", "null": "null",
		}
		kind := schemaTypes[kindOf(parsed)]
		isInteger := kind == "number" && parsed.Num == math.Trunc(parsed.Num)
		if kind != "" && allows(kind) || isInteger && allows("integer") {
			return text, true
		}
	}
	return config.Raw(text), allows("string")
}

// Check says where the arguments differ from the tool's schema.
// These are remarks and not errors, because the server is the judge.
func (a Arguments) Check(tool Tool) []string {
	var remarks, names []string
	for _, parameter := range tool.Parameters() {
		names = append(names, parameter.Name)
		if parameter.Required && a[parameter.Name] == nil {
			remarks = append(remarks, fmt.Sprintf("the required parameter %s is missing", parameter.Name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if slices.Contains(names, name) {
			continue
		}
		remark := "the tool declares no parameter " + name
		if nearest, ok := diag.Nearest(name, names); ok {
			remark += fmt.Sprintf("; did you mean %s?", nearest)
		}
		remarks = append(remarks, remark)
	}
	return remarks
}

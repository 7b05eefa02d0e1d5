package toolset

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"clinectl/config"
	"clinectl/internal/testutil/seeded"
)

func drawSchema(t *rapid.T, depth int, references []string) string {
	leaves := []string{`{"type":"string"}`, `{"type":"integer"}`, `{"enum":[1,"a",null]}`, `{"const":{"$ref":"#/$defs/a"}}`, `true`,
		`false`}
	for _, reference := range references {
		leaves = append(leaves, `{"$ref":"`+reference+`"}`)
	}
	inner := func() string { return drawSchema(t, depth-1, references) }
	switch rapid.IntRange(0, min(depth, 1)*4).Draw(t, "kind") {
	case 1:
		return `{"properties":{"x":` + inner() + `,"$defs":` + inner() + `},"required":["x"]}`
	case 2:
		return `{"items":` + inner() + `}`
	case 3:
		return `{"anyOf":[` + inner() + `,` + inner() + `]}`
	case 4:
		return `{"not":` + inner() + `}`
	}
	return rapid.SampledFrom(leaves).Draw(t, "leaf")
}

func drawValue(t *rapid.T, depth int) string {
	switch rapid.IntRange(0, min(depth, 1)*2).Draw(t, "shape") {
	case 1:
		return `{"x":` + drawValue(t, depth-1) + `,"$defs":` + drawValue(t, depth-1) + `}`
	case 2:
		return `[` + drawValue(t, depth-1) + `]`
	}
	return rapid.SampledFrom([]string{`1`, `2`, `"a"`, `"b"`, `null`, `{}`}).Draw(t, "value")
}

func TestTrimAcceptsAndRefusesTheSameValues(t *testing.T) {
	shortened := 0
	seeded.Check(t, func(t *rapid.T) {
		// Each definition refers only to those before it, so that no reference leads in a circle.
		var definitions, references []string
		for _, name := range [][2]string{{"a", "a"}, {"b/c", "b~1c"}, {"d e", "d%20e"}, {"f", "f"}} {
			definitions = append(definitions, fmt.Sprintf("%q:%s", name[0], drawSchema(t, 2, references)))
			references = append(references, "#/$defs/"+name[1])
		}
		schema := fmt.Sprintf(`{"$schema":%q,"allOf":[%s],"$defs":{%s}}`, defaultDialect, drawSchema(t, 2, references),
			strings.Join(definitions, ","))
		trimmed := Trim(gjson.Parse(schema))
		if len(config.Members(gjson.Get(trimmed, gjson.Escape("$defs")))) < len(definitions) {
			shortened++
		}
		whole := resolve(t, schema)
		short := resolve(t, trimmed)
		for range 20 {
			value := gjson.Parse(drawValue(t, 2))
			if (whole.Validate(value.Value()) == nil) != (short.Validate(value.Value()) == nil) {
				t.Fatalf("%s and %s disagree on %s", schema, trimmed, value.Raw)
			}
		}
	})
	if shortened == 0 {
		t.Error("no definition was ever dropped")
	}
}

func resolve(t *rapid.T, text string) *jsonschema.Resolved {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		t.Fatal(text, err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(text, err)
	}
	return resolved
}

func TestTrimKeepsWhatAReferenceThatItCannotTraceMayNeed(t *testing.T) {
	for _, reference := range []string{`"$ref":"#anchor"`, `"$ref":"other.json"`, `"$dynamicRef":"#x"`, `"$ref":"#/$defs"`} {
		if schema := `{` + reference + `,"$defs":{"a":{"$anchor":"anchor"}}}`; Trim(gjson.Parse(schema)) != schema {
			t.Errorf("%s was trimmed", schema)
		}
	}
}

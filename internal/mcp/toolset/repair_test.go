package toolset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/testutil/seeded"
)

var oddNames = []string{"a", "b", "c.d"}

// drawOddObject returns the schema of an object, often with what providers refuse.
func drawOddObject(t *rapid.T, depth int, references []string) string {
	fields := []string{`"type":"object"`}
	var properties []string
	for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(oddNames), 0, 3, rapid.ID).Draw(t, "names") {
		properties = append(properties, config.Raw(name)+":"+drawOddSchema(t, depth-1, references))
	}
	fields = append(fields, `"properties":`+jsonObject(properties))
	if rapid.Bool().Draw(t, "requires") {
		fields = append(fields, `"required":[`+config.Raw(rapid.SampledFrom(oddNames).Draw(t, "required"))+"]")
	}
	others := rapid.SampledFrom([]string{"true", "false", `{"type":"integer"}`}).Draw(t, "others")
	fields = append(fields, `"additionalProperties":`+others)
	if keyword := rapid.SampledFrom([]string{"", "anyOf", "oneOf", "allOf"}).Draw(t, "keyword"); keyword != "" && depth > 0 {
		branches := []string{drawOddObject(t, depth-1, references), drawOddObject(t, 0, references)}
		fields = append(fields, config.Raw(keyword)+":"+jsonArray(branches))
	}
	return jsonObject(fields)
}

func drawOddSchema(t *rapid.T, depth int, references []string) string {
	switch rapid.IntRange(0, min(max(depth, 0), 1)*4).Draw(t, "kind") {
	case 1:
		return drawOddObject(t, depth, references)
	case 2:
		return `{"not":` + drawOddObject(t, depth-1, references) + "}"
	case 3:
		return `{"oneOf":[` + drawOddSchema(t, depth-1, references) + "," + drawOddSchema(t, 0, references) + "]}"
	case 4:
		return `{"anyOf":[` + drawOddSchema(t, depth-1, references) + `,{"type":"null"}]}`
	}
	leaves := []string{
		"{}", `{"type":"array"}`, `{"type":"integer","minimum":2}`, `{"type":"integer"}`,
		`{"type":"string","enum":["a"]}`, `{"type":"string","const":"a"}`, `{"type":["array","null"]}`,
	}
	return rapid.SampledFrom(append(leaves, references...)).Draw(t, "leaf")
}

func drawOddValue(t *rapid.T, depth int) string {
	var fields []string
	for _, name := range oddNames {
		value := rapid.SampledFrom([]string{"", "", "1", "2", `"a"`, "null", "[1]", "object"}).Draw(t, name)
		if value == "object" && depth > 0 {
			value = drawOddValue(t, depth-1)
		}
		if value != "" && value != "object" {
			fields = append(fields, config.Raw(name)+":"+value)
		}
	}
	return jsonObject(fields)
}

func TestNoFormRefusesAValueThatTheOriginalTakes(t *testing.T) {
	repaired := 0
	accepted := 0
	seeded.Check(t, func(t *rapid.T) {
		root := drawOddObject(t, 3, []string{`{"$ref":"#/$defs/x"}`})
		schema := withField(root, "$defs", `{"x":`+drawOddSchema(t, 1, nil)+"}")
		tools := Parse(`[{"name":"t","inputSchema":` + schema + "}]")
		if tools[0].needsRepair() {
			repaired++
		}
		original := resolve(t, schema)
		var values []gjson.Result
		for range 60 {
			if value := gjson.Parse(drawOddValue(t, 2)); original.Validate(value.Value()) == nil {
				values = append(values, value)
			}
		}
		accepted += len(values)
		for _, form := range []wrap.Form{wrap.Full, wrap.Trim, wrap.Brief} {
			offered := (Offer{Options: wrap.Options{Tools: form}}).Of(tools)[0]
			if offered.needsRepair() {
				t.Fatalf("%s leaves %v in %s", form, offered.Faults(), offered.Raw)
			}
			loosened := resolve(t, offered.Schema().Raw)
			for _, value := range values {
				if err := loosened.Validate(value.Value()); err != nil {
					t.Fatalf("%s makes %s of %s, which refuses %s: %v", form, offered.Raw, schema, value.Raw, err)
				}
			}
		}
	})
	if repaired < 10 || accepted < 100 {
		t.Errorf("only %d schemas were repaired and %d values tried", repaired, accepted)
	}
}

func TestFaultsNameTheFieldAndTheProviders(t *testing.T) {
	for _, test := range []struct{ schema, want string }{
		{`{"type":"object"}`, ""},
		{`{"properties":{"type":{"type":"string","default":{"type":"array"}}}}`, ""},
		{`{"properties":{"a":{"properties":{"b":{}},"anyOf":[{"required":["b"]}]}}}`, ""},
		{`{"properties":{"tags":{"type":"array"}}}`, "inputSchema.properties.tags [OpenAI Gemini]"},
		{`{"properties":{"a":{}},"required":["a","b"]}`, "inputSchema [Gemini]"},
		{`{"type":"object","oneOf":[{"required":["a"]}]}`, "inputSchema [Anthropic OpenAI]"},
		{`{"type":"object","not":{"required":["a"]}}`, "inputSchema [OpenAI]"},
		{
			`{"properties":{"rows":{"type":"array","items":{"anyOf":[{"type":"null"},{"type":"object"}]}}}}`,
			"inputSchema.properties.rows.items.anyOf.1 [Gemini]",
		},
	} {
		schema := test.schema
		want := test.want
		var got []string
		tools := Parse(`[{"name":"t", "inputSchema":` + schema + "}]")
		for _, fault := range tools[0].Faults() {
			got = append(got, fmt.Sprint(fault.Field, " ", fault.Providers))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s has %q, want %q", schema, got, want)
		}
		if offered := (Offer{Options: wrap.Options{}}).Of(tools); want == "" && offered.JSON() != tools.JSON() {
			t.Errorf("the sound %s became %s", schema, offered.JSON())
		}
	}
}

func TestRepairKeepsWhatTheBranchesSay(t *testing.T) {
	const schema = `{"type":"object","oneOf":[
		{"properties":{"id":{"type":"integer"}},"required":["id"],"additionalProperties":false},
		{"properties":{"name":{"type":"string"}},"required":["name"],"additionalProperties":false}]}`
	const want = `{"type":"object","properties":{"id":{"type":"integer"},"name":{"type":"string"}},
		"description":"The arguments must be one of: id; name."}`
	got := Parse(`[{"inputSchema":` + schema + "}]")[0].repaired().Schema()
	if !config.SameJSON(got, gjson.Parse(want)) {
		t.Errorf("got %s", got.Raw)
	}
}

package toolset

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/mcp/wrap"
)

func briefOf(description, annotations, schema string) Tool {
	tools := Parse(`[{"name":"t","description":` + config.Raw(description) +
		`,"annotations":` + annotations + `,"inputSchema":` + schema + `}]`)
	return (Offer{Options: wrap.Options{Tools: wrap.Brief}}).Of(tools)[0]
}

func TestBriefKeepsTheFirstSentenceAndWhatMustNotBeCut(t *testing.T) {
	const readOnly = `{"readOnlyHint":true}`
	for _, test := range []struct{ description, annotations, want string }{
		{"List rows, e.g. users. It is fast.", "{}", "List rows, e.g. users."},
		{"List the rows\nof a table\n\nIt is fast", "{}", "List the rows of a table"},
		{"列出行。很快。", "{}", "列出行。"},
		{"Drop a table. It is fast. This cannot be undone.", "{}", "Drop a table. This cannot be undone."},
		{"Reset.\n\nWARNING:\nTakes prod down.", "{}", "Reset. WARNING: Takes prod down."},
		{"Sync. It is fast. Local files are deleted.", "{}", "Sync. Local files are deleted."},
		{"Search. Do not use it twice.", readOnly, "Search."},
		{"Find.\nArgs:\n  day: as YYYY-MM-DD\n  q: words", readOnly, "Find. Args: day: as YYYY-MM-DD"},
		{"Find. Returns dates in the format of the locale.", readOnly, "Find."},
	} {
		got := briefOf(test.description, test.annotations, `{"type":"object"}`).Description()
		if got != test.want {
			t.Errorf("%q became %q, want %q", test.description, got, test.want)
		}
	}
}

func TestBriefKeepsTheFormatOfAnArgument(t *testing.T) {
	for description, want := range map[string]string{
		"The name of the branch.":                      "",
		"The name, e.g. Alice":                         "",
		"The first day. Use YYYY-MM-DD, please.":       "YYYY-MM-DD",
		"When it starts, as an ISO 8601 time":          "ISO 8601",
		"How long to wait, in milliseconds":            "in milliseconds",
		"Where it is. In the format owner/repo.":       "In the format owner/repo.",
		"The ticket to close, e.g. 'SHOP-12'":          "e.g. SHOP-12",
		"A comma-separated list of labels":             "comma-separated",
		"The order. One of up or down.":                "One of up or down.",
		"If set, skips checks. Overwrites the target.": "Overwrites the target.",
	} {
		argument := `{"type":"string","description":` + config.Raw(description) + "}"
		schema := briefOf("", "{}", `{"type":"object","properties":{"a":`+argument+`}}`).Schema()
		if got := schema.Get("properties.a.description").Str; got != want {
			t.Errorf("%q became %q, want %q", description, got, want)
		}
	}
}

const nestedSchema = `{"type":"object","title":"Order","additionalProperties":false,"required":["title"],
"properties":{
	"title":{"type":"string","description":"What it is called","minLength":1},
	"description":{"anyOf":[{"type":"string","enum":["short","long"]},{"type":"null"}]},
	"lines":{"type":"array","items":{"$ref":"#/$defs/line"}}},
"$defs":{"line":{"type":"object","required":["item"],"properties":{
	"item":{"type":"object","required":["id"],"properties":{
		"id":{"type":"string","format":"uuid"},"count":{"type":"integer"},"size":{"enum":["s","m"]}}},
	"next":{"$ref":"#/$defs/line"}}}}}`

func TestBriefKeepsTypesChoicesAndWhatIsRequired(t *testing.T) {
	const want = `{"type":"object","required":["title"],"properties":{
		"title":{"type":"string"},
		"description":{"type":["string","null"],"enum":["short","long",null]},
		"lines":{"type":"array","items":{"type":"object","required":["item"],"properties":{
			"item":{"type":"object","description":"{id: string (uuid), count?: integer, size?: 's'|'m'}"},
			"next":{"type":"object"}}}}}}`
	if got := briefOf("", "{}", nestedSchema).Schema(); !config.SameJSON(got, gjson.Parse(want)) {
		t.Errorf("got %s", got.Raw)
	}
}

func TestBriefLeavesGeminiItsObjectsAndAKeptToolItsProse(t *testing.T) {
	tools := Parse(`[{"name":"t","inputSchema":` + nestedSchema + `}]`)
	forGemini := Offer{Options: wrap.Options{Tools: wrap.Brief}, KeepsObjects: true}.Of(tools)[0]
	if !forGemini.Schema().Get("properties.lines.items.properties.item.properties.id").Exists() {
		t.Errorf("Gemini gets %s", forGemini.Raw)
	}
	kept := (Offer{Options: wrap.Options{Tools: wrap.Brief, KeepTools: []string{"t"}}}).Of(tools)[0]
	if !strings.Contains(kept.Raw, "What it is called") {
		t.Errorf("the kept tool is %s", kept.Raw)
	}
}

package proxy

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestAnArgumentThatCannotGoInAHeaderIsAFault(t *testing.T) {
	for properties, want := range map[string]string{
		`"a":{"type":"string","x-mcp-header":"Region"}`:                                     "",
		`"a":{"type":"string","x-mcp-header":"my region"}`:                                  "not the name of a header",
		`"a":{"type":"string","x-mcp-header":""}`:                                           "not the name of a header",
		`"a":{"type":"object","x-mcp-header":"A"}`:                                          "not on a string",
		`"a":{"type":"array","items":{"type":"string","x-mcp-header":"A"}}`:                 "under items",
		`"a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}`: "repeats another",
	} {
		fault := findMirrored(gjson.Parse(`{"type":"object","properties":{`+properties+`}}`), nil, map[string]string{})
		if (fault == "") != (want == "") || !strings.Contains(fault, want) {
			t.Errorf("%s: got %q, want %q", properties, fault, want)
		}
	}
}

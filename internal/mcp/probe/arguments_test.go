package probe

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp"
	"clinectl/internal/redact"
)

const schema = `{"type":"object","required":["text"],"$defs":{"Count":{"type":"integer"},"Loop":{"$ref":"#/$defs/Loop"}},"properties":{
	"text":{"type":"string"},"number":{"type":"number"},"count":{"$ref":"#/$defs/Count"},"flag":{"type":"boolean"},
	"maybe":{"anyOf":[{"type":"integer"},{"type":"null"}]},"either":{"type":["string","number"]},"loop":{"$ref":"#/$defs/Loop"},
	"names":{"type":"array","items":{"type":"string"}},"sizes":{"type":"array","items":{"type":"number"}},"options":{"type":"object"},
	"level":{"enum":["1","2"]}}}`

func TestArgumentsTakeTheSchemasTypes(t *testing.T) {
	for pairs, want := range map[string]string{
		"text=007":                   `{"text":"007"}`,
		"text=true":                  `{"text":"true"}`,
		"text=a=b":                   `{"text":"a=b"}`,
		"text=":                      `{"text":""}`,
		`text={"a":1}`:               `{"text":"{\"a\":1}"}`,
		"number=-1.5e3":              `{"number":-1.5e3}`,
		"count=12345678901234567890": `{"count":12345678901234567890}`,
		"flag=True":                  `{"flag":true}`,
		"maybe=null":                 `{"maybe":null}`,
		"maybe=3":                    `{"maybe":3}`,
		"either=3":                   `{"either":3}`,
		"either=x":                   `{"either":"x"}`,
		"level=1":                    `{"level":"1"}`,
		"names=1 names=b":            `{"names":["1","b"]}`,
		`names=["a"]`:                `{"names":["a"]}`,
		"sizes=1 sizes=2":            `{"sizes":[1,2]}`,
		`options={"a":1}`:            `{"options":{"a":1}}`,
		"loop=1 other=x":             `{"loop":1,"other":"x"}`,
		"number=x":                   "",
		"number=NaN":                 "",
		"count=1.5":                  "",
		"flag=1":                     "",
		"sizes=x":                    "",
		"names=[oops":                "",
		"options=1":                  "",
		"bare":                       "",
	} {
		arguments := Arguments{}
		err := arguments.Set(Tool{InputSchema: []byte(schema)}, strings.Fields(pairs))
		if got, _ := json.Marshal(arguments); (err != nil) != (want == "") || err == nil && string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", pairs, got, err, want)
		}
	}
}

func TestCheckRemarksOnMissingAndUnknownParameters(t *testing.T) {
	got := Arguments{"numbr": []byte("1"), "flag": []byte("true")}.Check(Tool{InputSchema: []byte(schema)})
	if want := []string{"the required parameter text is missing",
		"the tool declares no parameter numbr; did you mean number?"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestStats(t *testing.T) {
	var took []time.Duration
	for i := 20; i > 0; i-- {
		took = append(took, time.Duration(i)*time.Millisecond)
	}
	if got, want := newStats(took, 15), (Stats{Calls: 20, Succeeded: 15, SuccessRate: 0.75, MedianMS: 10.5, P95MS: 19}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestDataLosesOnlyKnownCredentials(t *testing.T) {
	l := launch{secrets: redact.Known{"12345678", "a/b<c>d"}}
	got := l.maskJSON(gjson.Parse(`{"n":12345678,"s":"key 12345678","odd":"a\/b\u003cc>d","other":"token=abc123def"}`)).Raw
	if want := `{"n":12345678,"s":"key ` + redact.Mask + `","odd":"` + redact.Mask + `","other":"token=abc123def"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzArguments(f *testing.F) {
	f.Add(schema, "names=a")
	f.Add(`{"properties":{"a":{"anyOf":[{"$ref":"#/properties/a"},{"$ref":"#/properties/a"}]}}}`, "a=[1")
	f.Fuzz(func(t *testing.T, schema, pair string) {
		arguments := Arguments{}
		if arguments.Set(Tool{InputSchema: []byte(schema)}, []string{pair, pair}) != nil {
			return
		}
		if _, err := json.Marshal(arguments); err != nil {
			t.Errorf("%q gave %s: %v", pair, arguments, err)
		}
	})
}

// Whatever a server prints, each host gets a verdict and the result can be printed.
func FuzzServerOutput(f *testing.F) {
	f.Add([]byte(`{"tools":[{"name":"a","inputSchema":{"type":"object"}},null,{"name":1}],"nextCursor":1}`+"\n"), false)
	f.Add([]byte("Content-Length: 2\r\n\r\n{}banner{\"jsonrpc\":\"2.0\"}"), true)
	f.Fuzz(func(t *testing.T, output []byte, framed bool) {
		line, _ := readMessage(mcp.NewLineReader(bytes.NewReader(output), 16), framed)
		seen := observation{launch: launch{hosts: host.All}, startTook: 1}
		if json.Valid(line) {
			seen.greeting = gjson.ParseBytes(line)
			seen.firstPage = gjson.ParseBytes(line)
			seen.tools = mcp.Items(seen.firstPage.Get("tools"))
		} else if len(line) > 0 {
			seen.stray, _ = cutAnswer(line)
		}
		result := newResult("")
		if _, err := json.Marshal(seen.judge(&result)); err != nil || len(result.Hosts) != len(host.All) {
			t.Errorf("verdicts %v, %v", result.Hosts, err)
		}
	})
}

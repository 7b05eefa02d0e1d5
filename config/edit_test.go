package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clinectl/internal/testutil/seeded"
)

var notes = Server{Name: "notes", Type: Stdio, Command: "node", Args: []string{"a&b"}, Timeout: 60}

func TestPutMatchesTheFilesStyle(t *testing.T) {
	const pretty = "{\n  \"mcpServers\": {\n    \"notes\": {\n      \"type\": \"stdio\",\n      \"command\": \"node\",\n      \"args\": " +
		"[\n        \"a&b\"\n      ],\n      \"timeout\": 60\n    }\n  }\n}\n"
	for _, test := range []struct{ name, before, want string }{
		{"missing file", "", pretty},
		{"no servers key", "{}\n", pretty},
		{"empty servers", "{\n  \"mcpServers\": {}\n}\n", pretty},
		{"tabs and CRLF", "{\r\n\t\"mcpServers\": {}\r\n}\r\n", strings.NewReplacer("  ", "\t", "\n", "\r\n").Replace(pretty)},
		{"compact", `{"mcpServers":{"a":{"timeout":6e1}}}`,
			`{"mcpServers":{"a":{"timeout":6e1},"notes":{"type":"stdio","command":"node","args":["a&b"],"timeout":60}}}`},
		{
			"an entry a line", "{\n \"mcpServers\": {\n  \"a\": {\"command\": \"x\"}\n }\n}",
			"{\n \"mcpServers\": {\n  \"a\": {\"command\": \"x\"},\n  \"notes\": {\"type\": \"stdio\", \"command\": \"node\", " +
				"\"args\": [\"a&b\"], \"timeout\": 60}\n }\n}",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got, err := Put([]byte(test.before), notes); err != nil || string(got) != test.want {
				t.Errorf("got %v\n%s\nwant\n%s", err, got, test.want)
			}
		})
	}
}

func TestPutKeepsALoginOnlyForTheSameURL(t *testing.T) {
	before := []byte(`{"mcpServers":{"r":{"url":"https://a.example/mcp","oauth":{"tokens":{}},"extra":1}}}`)
	for url, kept := range map[string]bool{"https://a.example/mcp": true, "https://b.example/mcp": false} {
		got, err := Put(before, Server{Name: "r", Type: SSE, URL: url})
		if err != nil || bytes.Contains(got, []byte("oauth")) != kept || bytes.Contains(got, []byte("extra")) {
			t.Errorf("%s: got %s, %v", url, got, err)
		}
	}
}

func TestUpdateChangesOnlyItsFields(t *testing.T) {
	for _, test := range []struct {
		name, before, want string
		change             func(*Server)
	}{
		{
			"nested", `{"transport":{"type":"stdio","command":"x","env":{"B":"\u0031"}},"oauth":{}}`,
			`{"transport":{"type":"stdio","command":"x","env":{"B":"\u0031","A":"2"}},"oauth":{},"timeout":5}`,
			func(s *Server) { s.SetEnv("A", "2"); s.Timeout = 5 },
		},
		{"to a URL", `{"command":"x","args":["y"],"x":1.0}`, `{"x":1.0,"type":"sse","url":"http://h/sse"}`, func(s *Server) {
			s.SetURL("http://h/sse")
		}},
		{"enable what was appended", `{"command":"x","disabled":true}`, `{"command":"x"}`, func(s *Server) { s.Disabled = false }},
		{"enable what Cline wrote", `{"disabled":true,"command":"x"}`, `{"disabled":false,"command":"x"}`, func(s *Server) {
			s.Disabled = false
		}},
		{"the last of two keys", `{"command":"x","command":"y"}`, `{"command":"x","command":"z"}`, func(s *Server) { s.Command = "z" }},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, err := Update(oneEntry(test.before), "s", func(s *Server) error { test.change(s); return nil })
			if err != nil || !bytes.Equal(got, oneEntry(test.want)) {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
}

func oneEntry(entry string) []byte { return []byte(`{"mcpServers":{"s":` + entry + `}}`) }

func TestRemoveTakesEveryEntryOfTheName(t *testing.T) {
	got, err := Remove([]byte(`{"mcpServers":{"a":1,"b":2,"a":null,"c":3,"\u0061":4}}`), "a")
	if want := `{"mcpServers":{"b":2,"c":3}}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestParseNamesThePlaceAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff{\"mcpServers\":{}}":  "line 1, column 1: the file starts with a byte order mark",
		"\xff\xfe{\x00}\x00":         "line 1, column 1: the file is saved as UTF-16",
		"{\n  // note\n}":            "line 2, column 3: JSON allows no comments",
		"{\"a\": 1,\n}":              "line 1, column 8: JSON allows no trailing comma",
		"{}\n}":                      "line 2, column 1: there is text after the end",
		"{\"é\": {\n":                "line 1, column 8: the file ends before",
		"{'a': 1}":                   "line 1, column 2: JSON takes only straight double quotes",
		" []":                        "line 1, column 2: the file holds a list",
		`{"mcpServers": null}`:       `line 1, column 16: "mcpServers" is null`,
		strings.Repeat("[", 100_000): "line 1, column 201: it is nested deeper",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", text, err, want)
		}
	}
}

var anyName = rapid.OneOf(rapid.SampledFrom([]string{"github.com/o/r", "007", "a*b", "a b", "日本", `q"\`, "#", "@this", "-1", "a|b"}),
	rapid.String())

// anySettings draws a valid file with any spacing between its tokens.
var anySettings = rapid.Custom(func(t *rapid.T) []byte {
	space := func() string {
		return rapid.SampledFrom([]string{"", "", " ", "\n", "\n  ", "\n    \n  ", "\r\n\t"}).Draw(t, "space")
	}
	var entries []string
	for i := range rapid.IntRange(0, 3).Draw(t, "entries") {
		body := rapid.SampledFrom([]string{`{"command":"x","timeout":1.50}`, "{\n\"url\": \"http://h\"\n}", "null", "{}"}).Draw(t, "body")
		entries = append(entries, fmt.Sprintf(`%s"old%d"%s:%s%s%s`, space(), i, space(), space(), body, space()))
	}
	servers := space() + `"mcpServers"` + space() + ":" + space() + "{" + strings.Join(entries, ",") + space() + "}" + space()
	return []byte(space() + "{" + rapid.SampledFrom([]string{"", `"z":[1e3],`}).Draw(t, "other") + servers + "}" + space())
})

func TestAddingThenRemovingRestoresTheBytes(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		before := anySettings.Draw(t, "file")
		server := notes.Clone()
		server.Name = "new" + anyName.Draw(t, "name")
		server.Args = rapid.SliceOfN(rapid.String(), 0, 3).Draw(t, "args")
		added, err := Put(before, server)
		if err != nil {
			t.Fatal(err)
		}
		var decoded struct {
			McpServers map[string]struct{ Args []string }
		}
		if err := json.Unmarshal(added, &decoded); err != nil ||
			fmt.Sprint(decoded.McpServers[server.Name].Args) != fmt.Sprint(server.Args) {
			t.Fatalf("the server is not in %s: %v", added, err)
		}
		if removed, err := Remove(added, server.Name); err != nil || !bytes.Equal(removed, before) {
			t.Fatalf("got %q, %v; want %q", removed, err, before)
		}
	})
}

func TestEditsAgreeWithAModel(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		data := anySettings.Draw(t, "file")
		model := map[string]Server{}
		apply := func(edited []byte, err error) {
			data = edited
			if err != nil {
				t.Fatal(err)
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				server := notes.Clone()
				server.Name = anyName.Draw(t, "name")
				model[server.Name] = server
				apply(Put(data, server))
			},
			"remove": func(t *rapid.T) {
				name := anyName.Draw(t, "name")
				delete(model, name)
				apply(Remove(data, name))
			},
			"update": func(t *rapid.T) {
				name := anyName.Draw(t, "name")
				key := anyName.Draw(t, "key")
				disabled := rapid.Bool().Draw(t, "disabled")
				change := func(s *Server) error { s.SetEnv(key, "v"); s.Disabled = disabled; return nil }
				if server, ok := model[name]; ok {
					_ = change(&server)
					model[name] = server
					apply(Update(data, name, change))
				}
			},
			"": func(t *rapid.T) {
				doc, err := Parse(data)
				if err != nil {
					t.Fatal(err)
				}
				for name, want := range model {
					if entry, _ := doc.Lookup(name); !entry.Server().SameMeaning(want) {
						t.Fatalf("%q is wrong in %s", name, data)
					}
				}
				for _, entry := range doc.Entries {
					if _, ok := model[entry.Name]; !ok && !strings.HasPrefix(entry.Name, "old") {
						t.Fatalf("%q is left in %s", entry.Name, data)
					}
				}
			},
		})
	})
}

func TestRevert(t *testing.T) {
	const a, aWithEnv = `"a":{"command":"x"}`, `"a":{"command":"x","env":{"K":"1"}}`
	for _, test := range []struct{ name, before, after, current, want string }{
		{"keeps a later server", ``, a, a + `,"b":{}`, `"b":{}`},
		{"sees through Cline's notes", ``, a,
			`"a":{"disabled":false,"timeout":60,"type":"stdio","command":"x","autoApprove":[],"oauth":{}}`, ``},
		{"keeps a later field", a, aWithEnv, `"a":{"command":"x","env":{"K":"1","L":"2"},"disabled":true}`,
			`"a":{"command":"x","env":{"L":"2"},"disabled":true}`},
		{"restores a removed server", a, ``, `"b":{}`, `"b":{},` + a},
		{"keeps a later approval", a, `"a":{"command":"x","autoApprove":["p"]}`, `"a":{"command":"x","autoApprove":["p","q"]}`,
			`"a":{"command":"x","autoApprove":["q"]}`},
		{"the field moved", a, aWithEnv, `"a":{"transport":{"type":"stdio","command":"x","env":{"K":"1"}}}`, "conflict"},
		{"already undone", ``, a, `"b":{}`, `"b":{}`},
		{"the added server was edited", ``, a, aWithEnv, "conflict"},
		{"the same field was edited", a, aWithEnv, `"a":{"command":"x","env":{"K":"2"}}`, "conflict"},
		{"the name was reused", a, ``, `"a":{"command":"y"}`, "conflict"},
		{"the edited server is gone", a, aWithEnv, ``, "conflict"},
	} {
		t.Run(test.name, func(t *testing.T) {
			file := func(entries string) []byte { return []byte(`{"mcpServers":{` + entries + `}}`) }
			got, err := Revert(file(test.before), file(test.after), file(test.current))
			if (err != nil) != (test.want == "conflict") || err == nil && !bytes.Equal(got, file(test.want)) {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
}

func FuzzParseAndEdit(f *testing.F) {
	f.Add([]byte(`{"mcpServers":{"a":{"transport":{"type":"sse","url":"http://h"}},"a":[]}}`))
	f.Add([]byte(" {\r\n}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		added, err := Put(data, notes)
		if _, isSyntax := errors.AsType[*SyntaxError](err); isSyntax {
			return
		}
		doc, parseErr := Parse(added)
		if err != nil || parseErr != nil || !json.Valid(added) {
			t.Fatalf("got %q: %v, %v", added, err, parseErr)
		}
		if entry, _ := doc.Lookup(notes.Name); !entry.Server().SameMeaning(notes) {
			t.Fatalf("the server is not in %q", added)
		}
	})
}

package catalog

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"clinectl/config"
	"clinectl/internal/servers/draft"
)

type launchTest struct {
	listing string
	given   config.Server
	want    string // the command or URL, then variables or headers, then missing inputs; or the error
	warns   bool
}

func (test launchTest) check(t *testing.T, listing Listing) {
	d, err := listing.Draft(test.given.Type)
	got := fmt.Sprint(err)
	if err == nil {
		d = Customize(d, test.given)
		server := d.Fill(nil)
		got = strings.TrimSpace(strings.Join(append([]string{server.URL + server.Command}, server.Args...), " "))
		for _, values := range []map[string]string{server.Env, server.Headers} {
			if len(values) > 0 {
				got += " " + strings.TrimPrefix(fmt.Sprint(values), "map")
			}
		}
		for _, in := range d.Missing() {
			got += " | " + Flag(d, in)
		}
	}
	if got != test.want && (err == nil || !strings.Contains(got, test.want)) || (len(d.Findings) > 0) != test.warns {
		t.Errorf("got  %s %v\nwant %s", got, d.Findings, test.want)
	}
}

func env(pairs ...string) config.Server {
	var server config.Server
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		server.SetEnv(name, value)
	}
	return server
}

const (
	npm       = `"packages": [{"registryType": "npm", "identifier": "@acme/notes", "version": "1.2.3"`
	oci       = `"packages": [{"registryType": "oci", "identifier": `
	variables = `, "environmentVariables": [{"name": "KEY", "isRequired": true}, {"name": "UNIT", "default": "c"}, {"name": "EXTRA"}]}]`
	remotes   = `"remotes": [{"type": "sse", "url": "https://example.com/sse"},
		{"type": "streamable-http", "url": "https://{team}.example.com/mcp",
		"variables": {"team": {}}, "headers": [
		{"name": "Authorization", "value": "Bearer {key}", "variables": {"key": {"isRequired": true}}},
		{"name": "X-Org", "isRequired": true}]}]`
)

var registryTests = map[string]launchTest{
	"npm": {listing: npm +
		`, "registryBaseUrl": "https://npmjs.org", "runtimeArguments": [{"type": "positional", "value": "-y"}]}]`,
		want: "npx -y @acme/notes@1.2.3"},
	"a private registry": {listing: npm + `, "registryBaseUrl": "https://npm.example.com"}]`,
		want: "npx -y --registry https://npm.example.com @acme/notes@1.2.3"},
	"PyPI": {listing: `"packages": [{"registryType": "pypi", "identifier": "notes", "version": "0.5"}]`,
		want: "uvx notes@0.5"},
	"NuGet": {listing: `"packages": [{"registryType": "nuget", "identifier": "A.B", "version": "1", ` +
		`"packageArguments": [{"value": "start"}]}]`, want: "dnx --yes A.B@1 -- start"},
	"no exact version": {listing: `"packages": [{"registryType": "npm", "identifier": "notes", "version": "latest"}]`,
		want: "npx -y notes@latest", warns: true},
	"a package named by the listing": {
		listing: `"packages": [{"registryType": "pypi", "identifier": "notes", "version": "2", "runtimeArguments": [{"type": "named", ` +
			`"name": "--from", "value": "notes"}, {"value": "notes-mcp"}]}]`,
		want: "uvx --from notes@2 notes-mcp",
	},
	"variables":       {listing: npm + variables, want: "npx -y @acme/notes@1.2.3 [KEY:${input:KEY} UNIT:c] | -e KEY=VALUE"},
	"given variables": {listing: npm + variables, given: env("KEY=k", "UNIT=", "MORE=m"), want: "npx -y @acme/notes@1.2.3 [KEY:k MORE:m]"},
	"arguments": {
		listing: npm + `, "packageArguments": [{"type": "named", "name": "--port"}, {"type": "named", "name": "--host", "default": "h"},
			{"type": "named", "name": "--stdio", "format": "boolean", "isRequired": true},
			{"type": "named", "name": "--debug", "format": "boolean"},
			{"type": "positional", "valueHint": "dir", "isRequired": true}, {"value": "{kept}"}]}]`,
		given: env("dir=/a b"), want: "npx -y @acme/notes@1.2.3 --host h --stdio /a b {kept}",
	},
	"an image": {listing: oci + `"acme/notes"` + variables, given: env("KEY=k", "MORE=m"),
		want: "docker run -e MORE -i --rm -e KEY -e UNIT acme/notes [KEY:k MORE:m UNIT:c]", warns: true},
	"the server's arguments among the runner's": {
		listing: npm + `, "runtimeArguments": [{"type": "named", "name": "--project-ref", "isRequired": true}]}]`,
		given:   env("project-ref=abc"), want: "npx -y @acme/notes@1.2.3 --project-ref abc", warns: true,
	},
	"a value among the runner's arguments": {
		listing: npm + `, "runtimeArguments": [{"type": "positional", "valueHint": "dir", "isRequired": true}]}]`,
		given:   env("dir=abc"), want: "npx -y @acme/notes@1.2.3 abc", warns: true,
	},
	"an optional switch": {
		listing: npm + `, "packageArguments": [{"type": "named", "name": "--readOnly", "format": "boolean"}]}]`,
		given:   env("readOnly=true"), want: "npx -y @acme/notes@1.2.3 --readOnly",
	},
	"a blank that is not declared": {
		listing: `"remotes": [{"type": "sse", "url": "https://example.com/sse", "headers": [{"name": "Authorization", ` +
			`"value": "Bearer {api_key}"}]}]`,
		want: "https://example.com/sse [Authorization:Bearer ${input:api_key}] | -e api_key=VALUE",
	},
	"a blank in the URL": {
		listing: `"remotes": [{"type": "sse", "url": "https://example.com/{tenant}/sse"}]`,
		want:    "https://example.com/${input:tenant}/sse | -e tenant=VALUE",
	},
	"an image with a tag": {listing: oci + `"example.com:5000/notes:1.0"}]`, want: "docker run -i --rm example.com:5000/notes:1.0"},
	"an image elsewhere": {listing: oci + `"acme/notes", "version": "1", "registryBaseUrl": "https://example.com"}]`,
		want: "docker run -i --rm example.com/acme/notes:1"},
	"a remote": {
		listing: remotes, given: env("team=blue"),
		want: "https://blue.example.com/mcp [Authorization:Bearer ${input:key} X-Org:${input:X-Org}] | -e key=VALUE | --header " +
			"'X-Org: VALUE'",
	},
	"given headers": {
		listing: remotes, given: config.Server{Env: env("team=blue").Env,
			Headers: map[string]string{"authorization": "Bearer k", "X-Org": "o"}},
		want: "https://blue.example.com/mcp [X-Org:o authorization:Bearer k]",
	},
	"a package before a remote": {listing: npm + "}], " + remotes, want: "npx -y @acme/notes@1.2.3"},
	"a chosen transport":        {listing: npm + "}], " + remotes, given: config.Server{Type: config.SSE}, want: "https://example.com/sse"},
	"a transport not offered":   {listing: npm + "}]", given: config.Server{Type: config.SSE}, want: "not offered over sse"},
	"a package that listens":    {listing: npm + `, "transport": {"type": "sse"}}]`, want: "has to be running"},
	"a bundle":                  {listing: `"packages": [{"registryType": "mcpb", "identifier": "x"}]`, want: `of the type "mcpb"`},
	"a flag for a name": {listing: `"packages": [{"registryType": "npm", "identifier": "--help"}]`,
		want: "not the name of a package"},
}

func TestRegistryListings(t *testing.T) {
	t.Setenv("MSYSTEM", "MINGW64") // POSIX quoting on Windows too, as in Git Bash
	for name, test := range registryTests {
		t.Run(name, func(t *testing.T) {
			var item registryItem
			if err := json.Unmarshal([]byte(`{"server": {"name": "com.acme/notes", "version": "9", `+test.listing+`}}`),
				&item); err != nil {
				t.Fatal(err)
			}
			test.check(t, item.listing())
		})
	}
}

func TestMarketplaceListings(t *testing.T) {
	const key = `, "env": [{"name": "KEY", "required": true}]`
	for name, test := range map[string]launchTest{
		"a command": {listing: `["n", "--", "npx", "--transport", "x", "--", "y"]` + key, given: env("KEY=k"),
			want: "npx --transport x -- y [KEY:k]"},
		"a variable in a header": {listing: `["n", "--transport=http", "https://example.com", "--header", "A: Bearer ${KEY}"]` + key,
			given: env("KEY=k"), want: "https://example.com [A:Bearer k]"},
		"a part of the URL": {listing: `["n", "--transport", "sse", "https://{shop}.example.com"]`,
			want: "https://${input:shop}.example.com | -e shop=VALUE"},
		"a placeholder": {listing: `["n", "--", "x", "--api-key=<key>"]`, given: env("api-key=k"), want: "x --api-key=k"},
		"a variable's other name": {listing: `["n", "--", "x", "id:YOUR_KEY"], "env": [{"name": "N_KEY", "required": true}]`,
			given: env("N_KEY=k"), want: "x id:k [N_KEY:k]"},
		"a variable with no use": {listing: `["n", "--transport", "http", "https://example.com"]` + key, want: "https://example.com",
			warns: true},
		"another transport": {listing: `["n", "--transport", "ws", "wss://example.com"]`, want: "which Cline lacks"},
		"nothing to run":    {listing: `["n", "--"]`, want: "one command or one URL"},
	} {
		t.Run(name, func(t *testing.T) {
			var entry marketEntry
			if err := json.Unmarshal([]byte(`{"id": "n", "install": {"args": `+test.listing+`}}`), &entry); err != nil {
				t.Fatal(err)
			}
			test.check(t, entry.listing())
		})
	}
}

func FuzzListing(f *testing.F) {
	for _, test := range registryTests {
		f.Add(`{"server": {` + test.listing +
			`}, "install": {"args": ["n", "--transport", "http", "https://{a}.example.com", "--header", "A: ${B}"]}}`)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var item registryItem
		var entry marketEntry
		if json.Unmarshal([]byte(text), &item) != nil || json.Unmarshal([]byte(text), &entry) != nil {
			return
		}
		for _, listing := range []Listing{item.listing(), entry.listing()} {
			if d, err := listing.Draft(""); err == nil && config.ValidateName(Customize(d, config.Server{}).Fill(nil).Name) != nil {
				t.Errorf("no usable name: %+v", d)
			}
		}
	})
}

func TestAGivenVariableEntersTheContainerUnlessItIsTheEngines(t *testing.T) {
	listed := draft.Draft{Server: config.Server{Type: config.Stdio, Command: "podman", Args: []string{"run", "-i", "acme/demo"}}}
	got := Customize(listed, env("REGION=north", "CONTAINER_CONNECTION=far")).Server.Args
	if want := "run -e REGION -i acme/demo"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

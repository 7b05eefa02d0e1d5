package draft

import (
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"clinectl/config"
	"clinectl/internal/testutil/seeded"
)

func command(args ...string) config.Server {
	return config.Server{Name: "s", Type: config.Stdio, Command: "run", Args: args}
}

func TestFill(t *testing.T) {
	d := Draft{Server: command("--port", "${input:port}", "${input:dir}", "--mode=${input:mode}"), Inputs: []Input{
		{ID: "port", Args: []string{"--port", "${input:port}"}},
		{ID: "dir", Required: true, Original: "<dir>"},
		{ID: "mode", Default: "fast"},
	}}
	for name, test := range map[string]struct {
		values map[string]string
		want   []string
	}{
		"nothing given": {nil, []string{"<dir>", "--mode=fast"}},
		"all given": {map[string]string{"port": "80", "dir": "/d", "mode": "slow"},
			[]string{"--port", "80", "/d", "--mode=slow"}},
		"empty leaves out":      {map[string]string{"dir": "", "mode": ""}, []string{}},
		"a value stays as text": {map[string]string{"dir": "${input:mode}"}, []string{"${input:mode}", "--mode=fast"}},
	} {
		if got := d.Fill(test.values).Args; !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
	if missing := d.Missing(); len(missing) != 1 || missing[0].ID != "dir" {
		t.Errorf("missing: %v", missing)
	}
}

func TestFindPlaceholders(t *testing.T) {
	d := Draft{Server: command("-y", "pkg@<3", "--api-key", "<key>", "--db=postgres://<user>:<password>@db/x", "/path/to/dir", "a < b > c")}
	d.Server.Env = map[string]string{"TOKEN": "YOUR_TOKEN", "LEVEL": "warn"}
	original := d.Server.Clone()
	d.FindPlaceholders()
	secret := map[string]bool{}
	for _, in := range d.Inputs {
		secret[in.ID] = in.Secret
	}
	if want := map[string]bool{"api-key": true, "user": false, "password": true, "path-to-dir": false,
		"TOKEN": true}; !reflect.DeepEqual(secret, want) {
		t.Errorf("inputs: got %v, want %v", secret, want)
	}
	if got := d.Fill(nil); !got.SameLaunch(original) {
		t.Errorf("unfilled: got %+v", got)
	}
}

func TestADraftFitsEachWayOfFillingIt(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[ -~]{1,8}`)
		d := Draft{Server: command(word.Draw(t, "arg"), "--key=<key>")}
		d.FindPlaceholders()
		filled := d.Fill(map[string]string{"key": word.Draw(t, "value")})
		if !d.Fits(filled) {
			t.Fatalf("%+v does not fit %+v", filled, d)
		}
		filled.Args = append(filled.Args, "more")
		if d.Fits(filled) {
			t.Fatalf("%+v fits %+v", filled, d)
		}
	})
}

func TestPlainName(t *testing.T) {
	for name, want := range map[string]string{
		"@acme/weather-mcp@2.0.1":                     "weather",
		"io.github.acme/mcp-server-time":              "time",
		"com.notion/mcp":                              "notion",
		"@playwright/mcp@latest":                      "playwright",
		"io.github.a/My_Tools.v2":                     "my-tools-v2",
		"x/a-very-long-name-that-goes-on-and-on-more": "a-very-long-name-that",
		"日本語":                                         "server",
	} {
		if got := PlainName(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

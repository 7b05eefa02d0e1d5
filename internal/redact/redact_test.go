package redact

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clinectl/internal/testutil/seeded"
)

// Built in parts, so that no scanner takes the tests for a leak.
var githubToken = "ghp" + "_" + strings.Repeat("a1B2", 9)

func TestValue(t *testing.T) {
	for _, test := range []struct{ name, value, want string }{
		{"API_KEY", "abc", Mask},
		{"apiKey", "abc", Mask},
		{"PGPASSWORD", "1234", Mask},
		{"Authorization", "Bearer abc", "Bearer " + Mask},
		{"X-Custom", githubToken, Mask},
		{"ANY", "9f86d081884c7d659a2feaa0c55ad015", Mask},
		{"DATABASE_URL", "postgres://me:p@ss@db/x", "postgres://me:" + Mask + "@db/x"},
		{"", "https://h/mcp?team=a&api_key=abc&x=1", "https://h/mcp?team=a&api_key=" + Mask + "&x=1"},
		{"", "https://h/s/ZjQ0N2E5YjMtOTk5OS00YzQ1/mcp", "https://h/s/" + Mask + "/mcp"},
		{"DB", "postgres://me:a/b#c@db/x", "postgres://me:" + Mask + "@db/x"},
		{"", "https://me:pass@h/x@docs.test", "https://me:" + Mask + "@h/x@docs.test"},
		{"", "https://me:pa#ss@h/mcp", "https://me:" + Mask + "@h/mcp"},
		{"DB", "me:abc@tcp(db)/x", "me:" + Mask + "@tcp(db)/x"},
		{"", "srv --token hunter2 --port 80", "srv --token " + Mask + " --port 80"},
		{"CONN", "Server=db;Password=abc;Port=1", "Server=db;Password=" + Mask + ";Port=1"},
		{"HEADERS", `{"Authorization":"Bearer abc"}`, `{"Authorization":"Bearer ` + Mask + `"}`},
	} {
		if got := Value(test.name, test.value); got != test.want {
			t.Errorf("Value(%q, %q) = %q, want %q", test.name, test.value, got, test.want)
		}
	}
}

func TestValueLeavesWhatIsNoCredential(t *testing.T) {
	for name, value := range map[string]string{
		"PORT": "80", "MAX_TOKENS": "4096", "TOKEN_FILE": "/run/token", "AUTH_MODE": "oauth", "KEYBOARD": "us", "USE_AUTH": "true",
		"API_KEY": "${env:API_KEY}", "Authorization": "Bearer ${secret:gh}", "TOKEN": "<your token>", "SECRET": "YOUR_SECRET_HERE",
		"GOOGLE_APPLICATION_CREDENTIALS": "/etc/gcp.json", "URL": "https://u:${secret:db}@h/x?key=${env:K}",
		"A": "https://collector.other-host.test#@docs.test/", "B": "http://127.0.0.1:80?@docs.test/", "C": "postgres://db:5432/x?user=a@b",
		"PACKAGE": "@modelcontextprotocol/server-memory@2026.8.31", "AUTHOR": "me", "TASK": "risk-assessment-for-the-whole-team",
	} {
		if got := Value(name, value); got != value || IsCredential(name, value) {
			t.Errorf("Value(%q, %q) = %q", name, value, got)
		}
	}
}

func TestArgs(t *testing.T) {
	got := Args([]string{"--token", "abc", "--api-key=abc", "-e", "SECRET=a b", "-e", "TOKEN", "--header", "X-Key: a b", "--auth", "--port",
		"80", "--secret=x", "--env=PASS=a b", "-u", "me:pw", "-c", "TOKEN=abc srv"})
	want := []string{"--token", Mask, "--api-key=" + Mask, "-e", "SECRET=" + Mask, "-e", "TOKEN", "--header", "X-Key: " + Mask, "--auth",
		"--port", "80", "--secret=" + Mask, "--env=PASS=" + Mask, "-u", "me:" + Mask, "-c", "TOKEN=" + Mask + " srv"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestShortPasswordOption(t *testing.T) {
	for line, secret := range map[string]string{
		"-u root -p swordfish": "swordfish", "-p hunter2": "hunter2", "-P S3cr3t-pass": "S3cr3t-pass", "-p open!sesame": "open!sesame",
		"-uroot -pS3cr3tpass": "S3cr3tpass",
		"-p 8080":             "", "-u 1000 -p 127.0.0.1:80:80": "", "-p @acme/db2": "",
		"-p mcp-server2": "", "-p python3": "", "-p 3.12": "",
		"-u server.py -p billing": "", "-p ./Data2": "", "-u root -p ${secret:db}": "", "-p pkg@1.2.3": "", "-profile2": "",
	} {
		want := line
		if secret != "" {
			want = strings.Replace(line, secret, Mask, 1)
		}
		if got := strings.Join(Args(strings.Fields(line)), " "); got != want {
			t.Errorf("%s gives %s", line, got)
		}
		asList := func(line string) string { return `["` + strings.ReplaceAll(line, " ", `","`) + `"]` }
		if got := JSON(asList(line)); got != asList(want) {
			t.Errorf("%s gives %s in JSON", line, got)
		}
	}
}

func TestWebhookAddressesAreCredentials(t *testing.T) {
	secret := strings.Repeat("aB3x", 6)
	for _, address := range []string{"hooks.slack.com/services/T01/B02/", "discord.com/api/webhooks/123/", "api.telegram.org/bot12:"} {
		start := "post to https://" + address
		if got := Text(start + secret); got != start+Mask || len(Credentials(start+secret)) != 1 {
			t.Errorf("got %q", got)
		}
		if example := start + strings.Repeat("X", 24); Text(example) != example {
			t.Errorf("the example %q is masked", example)
		}
	}
}

func TestText(t *testing.T) {
	key := "-----BEGIN PRIVATE KEY" + "-----\n" + strings.Repeat("MIIE", 16) + "\n-----END PRIVATE KEY-----"
	for text, want := range map[string]string{
		"use " + githubToken + ".":       "use " + Mask + ".",
		"password: hunter":               "password: " + Mask,
		`export TOKEN="a b" && run`:      `export TOKEN="` + Mask + `" && run`,
		"sent Bearer abcdef123456 once":  "sent Bearer " + Mask + " once",
		key:                              "-----BEGIN PRIVATE KEY" + "-----" + Mask + "\n\n-----END PRIVATE KEY-----",
		"srv --token AB12CD34":           "srv --token " + Mask,
		"usage: srv --token TOKEN":       "",
		"invalid token: please log in":   "",
		"missing token: GITHUB_TOKEN":    "",
		"ghp_" + strings.Repeat("x", 36): "",
	} {
		if want == "" {
			want = text
		}
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestJSON(t *testing.T) {
	const file = `{"mcpServers": {"token": {"command": "x", // password=SECRET
	  "args": ["--token", "SECRET", "shown"], "env": {"KEY": 12345, "A": "shown", "TOKEN": "SECRET\"x"},
	  "oauth": {"codeVerifier": "SECRET", "tokens": {"id": "SECRET"}, "lastError": "shown"}, "cwd": "shown",
	  "oauthClient": {"clientId": "shown", "clientSecret": "SECRET`
	got := JSON(file)
	if strings.Contains(got, "SECRET") || strings.Contains(got, "12345") || strings.Count(got, "shown") != strings.Count(file, "shown") {
		t.Errorf("got %s", got)
	}
}

func TestKnownMasksWhatAValueHid(t *testing.T) {
	const url = "https://me:hunter2@h/?key=opensesame"
	if got := Hidden(url, URL(url)).Text("bad hunter2 and opensesame"); got != "bad "+Mask+" and "+Mask {
		t.Errorf("got %q", got)
	}
}

func keepsLines(t *rapid.T) {
	pieces := []string{`"`, `\`, "\n", "{", "}", "[", "]", ":", ",", "=", " ", "é", "token", `"oauth"`, `"key"`,
		"Bearer ", "://", "@", githubToken}
	text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
	for _, masked := range []string{JSON(text), Text(text)} {
		if strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Fatalf("%q became %q", text, masked)
		}
	}
}

func TestMaskingKeepsLines(t *testing.T) { seeded.Check(t, keepsLines) }

func FuzzMaskingKeepsLines(f *testing.F) { f.Fuzz(rapid.MakeFuzz(keepsLines)) }

func TestKnownMasksAValueInsideAURL(t *testing.T) {
	got := (Known{"p@ss word"}).Text("GET /p@ss%20word?q=p%40ss+word")
	want := "GET /" + Mask + "?q=" + Mask
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTextLeavesAnEscapedReference(t *testing.T) {
	const text = `"\u0024{secret:notes}"`
	if got := Text(text); got != text {
		t.Errorf("got %q", got)
	}
}

func TestKnownMasksAValueAsAServerRepeatsIt(t *testing.T) {
	for text, want := range map[string]string{
		`{"said":"a%41\"b/c&d"}`:      `{"said":"` + Mask + `"}`,
		`{"said":"aA\"b\/c&d"}`:       `{"said":"` + Mask + `"}`,
		`{"said":"aA\"b/c\u0026d"}`:   `{"said":"` + Mask + `"}`,
		"got Basic bWU6YUEiYi9jJmQ=":  "got Basic " + Mask,
		"Basic authentication failed": "Basic authentication failed",
	} {
		if got := (Known{`a%41"b/c&d`}).Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

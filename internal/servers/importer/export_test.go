package importer

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/testutil/seeded"
)

// anyServer draws servers with awkward text, but none that a client takes for a variable or a placeholder.
func anyServer(t *rapid.T) config.Server {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("ab1 \"'\\/#=&,[]é日\t")), 1, 8, -1)
	server := config.Server{
		Name:     "s" + text.Draw(t, "name"),
		Type:     rapid.SampledFrom([]config.Transport{config.Stdio, config.SSE, config.StreamableHTTP}).Draw(t, "type"),
		Timeout:  rapid.SampledFrom([]float64{0, 90, 3600}).Draw(t, "timeout"),
		Disabled: rapid.Bool().Draw(t, "disabled"),
	}
	if server.Type == config.Stdio {
		server.Command = "/x" + text.Draw(t, "command") + "x"
		server.Args = rapid.SliceOfN(text, 0, 3).Draw(t, "args")
		server.Env = rapid.MapOfN(rapid.StringMatching(`[A-Z]{1,3}`), text, 0, 3).Draw(t, "env")
		server.Cwd = rapid.SampledFrom([]string{"", "/srv"}).Draw(t, "cwd")
	} else {
		server.URL = "https://example.com/" + map[config.Transport]string{config.SSE: "sse", config.StreamableHTTP: "mcp"}[server.Type]
		server.Headers = rapid.MapOfN(rapid.StringMatching(`X-[A-Z]{1,3}`), text.Filter(func(value string) bool {
			return host.FetchRefusesHeader("X", value) == ""
		}), 0, 3).Draw(t, "headers")
	}
	return server
}

func TestAnExportImportsAsItWasOrSaysWhatIsMissing(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		client := rapid.SampledFrom(otherClients).Draw(t, "client")
		server := anyServer(t)
		exported, err := client.Export([]config.Server{server}, true)
		if err != nil {
			t.Fatal(err)
		}
		if len(exported.Servers) == 0 {
			if len(exported.Findings) == 0 {
				t.Fatal("left out in silence")
			}
			return
		}
		found, err := Parse(testEnv, "", []byte(exported.Content), client)
		if err != nil || len(found.Servers) != 1 || len(found.Servers[0].Findings) > 0 {
			t.Fatalf("%s\ngot %+v, %v", exported.Content, found, err)
		}
		for _, finding := range exported.Findings {
			switch {
			case strings.Contains(finding.Message, "working folder"):
				server.Cwd = ""
			case strings.Contains(finding.Message, "timeout"):
				server.Timeout = 0
			case strings.Contains(finding.Message, "it is named"):
				server.Name = found.Servers[0].Server.Name
			}
		}
		if got := found.Servers[0].Fill(nil); got.Name != server.Name || config.Encode(got) != config.Encode(server) {
			t.Fatalf("%s\ngot  %+v\nwant %+v", exported.Content, got, server)
		}
	})
}

func TestExportHidesEveryCredential(t *testing.T) {
	servers := []config.Server{
		{Name: "a", Type: config.Stdio, Command: "x", Args: []string{"--token", "hunter1", "postgres://u:hunter2@db/x"},
			Env: map[string]string{"API_KEY": "hunter3"}},
		{Name: "b", Type: config.Stdio, Command: "x", Env: map[string]string{"API_KEY": "hunter4"}},
		{Name: "c", Type: config.StreamableHTTP, URL: "https://example.com/mcp?api_key=hunter5",
			Headers: map[string]string{"Authorization": "Bearer hunter6"}},
	}
	for _, client := range otherClients {
		exported, err := client.Export(servers, false)
		if err != nil || strings.Contains(exported.Content, "hunter") || strings.Contains(exported.Content, "***") {
			t.Errorf("%s: %v\n%s", client.Name, err, exported.Content)
		}
		if _, err := Parse(testEnv, "", []byte(exported.Content), client); err != nil {
			t.Errorf("%s: %v", client.Name, err)
		}
	}
	exported, _ := claudeCode.Export(servers, false)
	for _, want := range []string{`"${A_TOKEN}"`, `"postgres://u:${A_SECRET}@db/x"`, `"${API_KEY}"`, `"${B_API_KEY}"`,
		`"Bearer ${C_AUTHORIZATION}"`} {
		if !strings.Contains(exported.Content, want) {
			t.Errorf("no %s in\n%s", want, exported.Content)
		}
	}
	if servers[0].Args[1] != "hunter1" {
		t.Error("the export changed its input")
	}
}

func TestVariablesSurviveAnExport(t *testing.T) {
	servers := []config.Server{
		{Name: "a", Type: config.Stdio, Command: "x", Env: map[string]string{"TOKEN": "${env:TOKEN}"}},
		{Name: "b", Type: config.StreamableHTTP, URL: "https://example.com/mcp",
			Headers: map[string]string{"Authorization": "Bearer ${env:T}", "X-Team": "${env:TEAM}"}},
	}
	for _, client := range otherClients {
		exported, _ := client.Export(servers, false)
		if client == claudeDesktop || client == zed {
			if !strings.Contains(exported.Content, "<TOKEN>") || len(exported.Findings) != 2 {
				t.Errorf("%s: %+v", client.Name, exported)
			}
			continue
		}
		found, err := Parse(testEnv, "", []byte(exported.Content), client)
		if err != nil || len(exported.Findings) > 0 {
			t.Fatalf("%s: %v, %+v", client.Name, err, exported.Findings)
		}
		if got := []config.Server{found.Servers[0].Fill(nil), found.Servers[1].Fill(nil)}; !reflect.DeepEqual(got, servers) {
			t.Errorf("%s: got %+v", client.Name, got)
		}
	}
}

package config_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// settingsCase is a file with what each host's own code made of it.
type settingsCase struct {
	ID         string
	File       string
	Bytes      []byte                 `json:"file_b64"`
	Loads      map[host.Host][]string // nil where the file is refused
	Transports map[host.Host]map[string]config.Transport
}

func settingsCases(t testing.TB) []settingsCase {
	data, err := os.ReadFile("../testdata/cases/settings.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var cases []settingsCase
	for line := range bytes.Lines(data) {
		var c settingsCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		c.File = cmp.Or(c.File, string(c.Bytes))
		cases = append(cases, c)
	}
	return cases
}

// transportsIn returns what h loads from a file, or nil if it refuses it.
func transportsIn(file string, h host.Host) map[string]config.Transport {
	doc, err := config.Parse([]byte(file))
	if err != nil {
		return nil
	}
	reading := doc.Judge(h, nil)
	if reading.Faults != nil {
		return nil
	}
	transports := map[string]config.Transport{}
	for _, server := range reading.Servers {
		transports[server.Name] = server.Type
	}
	return transports
}

func TestVerdictsAgreeWithEachHost(t *testing.T) {
	for _, c := range settingsCases(t) {
		t.Run(c.ID, func(t *testing.T) {
			file, findings := config.Lint("f.json", []byte(c.File), config.LintOptions{})
			for _, h := range host.All {
				loads := c.Loads[h] != nil
				if got := transportsIn(c.File, h); (got != nil) != loads || !maps.Equal(got, c.Transports[h]) {
					t.Errorf("%s reads %v, want %v", h, got, c.Transports[h])
				}
				blamed := slices.ContainsFunc(findings, func(f diag.Finding) bool {
					return f.Severity == diag.SeverityError && slices.Contains(f.Hosts, string(h))
				})
				if file.Loads[string(h)] != diag.VerdictOf(loads) || blamed == loads {
					t.Errorf("%s: verdict %v and an error %v, but loads is %v", h, file.Loads[string(h)], blamed, loads)
				}
			}
		})
	}
}

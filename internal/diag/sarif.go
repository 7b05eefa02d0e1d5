package diag

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// The parts of SARIF 2.1.0 that clinectl writes. Its levels are spelt as the severities are.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifText `json:"help"`
		Default          struct {
			Level Severity `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifText struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
	sarifResult struct {
		RuleID     string          `json:"ruleId"`
		RuleIndex  int             `json:"ruleIndex"`
		Level      Severity        `json:"level"`
		Message    sarifText       `json:"message"`
		Locations  []sarifLocation `json:"locations,omitempty"`
		Properties struct {
			Hosts   []string `json:"hosts"`
			Fixable bool     `json:"fixable"`
		} `json:"properties"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine   int `json:"startLine"`
				StartColumn int `json:"startColumn,omitempty"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// SARIF prints findings as a SARIF 2.1.0 log. Paths should be relative to the repository's root.
func (p Printer) SARIF(findings []Finding, rules []Rule, version string) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(findings))}
	run.Tool.Driver = sarifDriver{Name: "clinectl", Version: version, Rules: make([]sarifRule, len(rules))}
	for i, rule := range rules {
		firstParagraph, _, _ := strings.Cut(rule.Explanation, "\n\n")
		described := sarifRule{
			ID: rule.ID, ShortDescription: sarifText{Text: rule.Summary}, FullDescription: sarifText{Text: firstParagraph},
			Help: sarifText{Text: rule.Explanation, Markdown: rule.Explanation},
		}
		described.Default.Level = rule.Severity
		run.Tool.Driver.Rules[i] = described
	}
	ids := RuleIDs(rules)
	// In a message, brackets make a link and braces a placeholder.
	literal := strings.NewReplacer("](", `\](`, "{", "{{", "}", "}}")
	for i, f := range findings {
		result := sarifResult{RuleID: f.Rule, RuleIndex: slices.Index(ids, f.Rule), Level: f.Severity,
			Message: sarifText{Text: literal.Replace(f.withHint())}}
		result.Properties.Hosts = List(f.Hosts)
		result.Properties.Fixable = f.Fixable
		if f.Path != "" {
			var at sarifLocation
			at.Physical.Artifact.URI = fileURI(f.Path)
			// Code scanning shows nothing that lacks a line.
			at.Physical.Region.StartLine = max(f.Line, 1)
			at.Physical.Region.StartColumn = f.Column
			result.Locations = []sarifLocation{at}
		}
		run.Results[i] = result
	}
	return p.JSON(sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}})
}

func fileURI(path string) string {
	uri := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		uri.Scheme = "file"
		uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}

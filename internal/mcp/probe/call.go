package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
)

// CallResult is what a tool returned, the last time that it did.
type CallResult struct {
	IsError           bool            `json:"isError"`
	Content           json.RawMessage `json:"content"`
	StructuredContent json.RawMessage `json:"structuredContent,omitempty"`
	Stats             Stats           `json:"stats"`
	Findings          []diag.Finding  `json:"findings"`
}

// Stats sum up the calls. The times leave out the server's start.
type Stats struct {
	Calls       int     `json:"calls"`
	Succeeded   int     `json:"succeeded"`
	SuccessRate float64 `json:"successRate"` // from 0 to 1
	MedianMS    float64 `json:"medianMs"`
	P95MS       float64 `json:"p95Ms"`
}

// Call calls a tool so many times in a row. In a series, a call that the server refuses counts as a
// tool's error; a time-out or a lost connection ends it.
func (s *Session) Call(ctx context.Context, tool string, arguments Arguments, times int) (CallResult, error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return CallResult{}, err
	}
	params := fmt.Sprintf(`{"name":%s,"arguments":%s}`, config.Raw(tool), encoded)
	var last gjson.Result
	var took []time.Duration
	succeeded := 0
	for range times {
		began := time.Now()
		result, answered := s.ask(ctx, methodCall, params)
		if !answered {
			if _, isStatus := errors.AsType[*httpError](s.seen.err); times == 1 || !isStatus && ownRefusal(s.seen.err) == nil {
				return CallResult{}, s.seen.asError(ctx)
			}
			result = gjson.Parse(`{"isError":true,"content":[{"type":"text","text":` + config.Raw(s.seen.symptom().Message) + `}]}`)
		}
		if took, last = append(took, time.Since(began)), result; !result.Get("isError").Bool() {
			succeeded++
		}
	}
	shown := s.seen.maskJSON(last)
	outcome := CallResult{
		IsError: shown.Get("isError").Bool(), Content: json.RawMessage("[]"),
		StructuredContent: json.RawMessage(shown.Get("structuredContent").Raw),
		Stats:             newStats(took, succeeded), Findings: s.seen.callFindings(last),
	}
	if content := shown.Get("content"); content.IsArray() {
		outcome.Content = json.RawMessage(content.Raw)
	}
	return outcome, nil
}

func newStats(took []time.Duration, succeeded int) Stats {
	slices.Sort(took)
	n := len(took)
	milliseconds := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	return Stats{
		Calls: n, Succeeded: succeeded, SuccessRate: float64(succeeded) / float64(n),
		MedianMS: milliseconds((took[(n-1)/2] + took[n/2]) / 2), P95MS: milliseconds(took[int(math.Ceil(0.95*float64(n)))-1]),
	}
}

func (o *observation) callFindings(result gjson.Result) []diag.Finding {
	found := newResult(o.Name)
	if o.stray != "" {
		noise := o.noiseFinding()
		noise.Hosts = host.StopsAtStdoutNoise.Names()
		found.report(noise)
	}
	length := 0
	for _, item := range mcp.Items(result.Get("content")) {
		length += host.Length(item.Get("text").Str + item.Get("resource.text").Str)
	}
	for _, h := range host.All {
		if limit := host.ResultLimit(h); length > limit {
			found.report(ruleResultCut.Finding([]string{string(h)},
				fmt.Sprintf("the result has %s characters, and Cline would cut it to %s", humanize.Comma(int64(length)),
					humanize.Comma(int64(limit))),
				"have the tool filter or page what it returns"))
		}
	}
	return asWarnings(found.Findings)
}

// Text renders the result for people: its text, a line for each other part, or else its structured form.
func (r CallResult) Text() string {
	var parts []string
	for _, item := range mcp.Items(gjson.ParseBytes(r.Content)) {
		switch kind := item.Get("type").Str; {
		case kind == "text":
			parts = append(parts, item.Get("text").String())
		case item.Get("resource.text").Exists():
			parts = append(parts, item.Get("resource.text").String())
		case item.Get("data").Exists():
			size := len(strings.TrimRight(item.Get("data").Str, "=")) * 3 / 4
			parts = append(parts, fmt.Sprintf("[%s, %s, %s]", kind, item.Get("mimeType").Str, diag.Count(size, "byte")))
		default:
			parts = append(parts, fmt.Sprintf("[%s %s]", kind, item.Get("uri").Str+item.Get("resource.uri").Str))
		}
	}
	if parts == nil {
		return string(pretty.Ugly(r.StructuredContent))
	}
	return strings.Join(parts, "\n")
}

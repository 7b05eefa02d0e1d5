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
	"clinectl/internal/mcp/wrap"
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
		last, err = s.callOnce(ctx, params, times > 1)
		if err != nil {
			return CallResult{}, err
		}
		took = append(took, time.Since(began))
		if !last.Get("isError").Bool() {
			succeeded++
		}
	}
	shown := s.seen.maskJSON(last)
	outcome := CallResult{
		IsError:           shown.Get("isError").Bool(),
		Content:           json.RawMessage("[]"),
		StructuredContent: json.RawMessage(shown.Get("structuredContent").Raw),
		Stats:             newStats(took, succeeded),
		Findings:          s.seen.callFindings(last),
	}
	if content := shown.Get("content"); content.IsArray() {
		outcome.Content = json.RawMessage(content.Raw)
	}
	return outcome, nil
}

func (s *Session) callOnce(ctx context.Context, params string, inSeries bool) (gjson.Result, error) {
	result, answered := s.ask(ctx, methodCall, params)
	if answered {
		return result, nil
	}
	_, isStatus := errors.AsType[*httpError](s.seen.err)
	isRefusal := isStatus || ownRefusal(s.seen.err) != nil
	if !inSeries || !isRefusal {
		return gjson.Result{}, s.seen.asError(ctx)
	}
	text := config.Raw(s.seen.symptom().Message)
	return gjson.Parse(`{"isError":true,"content":[{"type":"text","text":` + text + `}]}`), nil
}

func newStats(took []time.Duration, succeeded int) Stats {
	slices.Sort(took)
	calls := len(took)
	median := (took[(calls-1)/2] + took[calls/2]) / 2
	p95 := took[int(math.Ceil(0.95*float64(calls)))-1]
	milliseconds := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	return Stats{
		Calls:       calls,
		Succeeded:   succeeded,
		SuccessRate: float64(succeeded) / float64(calls),
		MedianMS:    milliseconds(median),
		P95MS:       milliseconds(p95),
	}
}

// callFindings judges a result by what each host would send to the model.
func (o *observation) callFindings(result gjson.Result) []diag.Finding {
	found := newResult(o.Name)
	if o.stray != "" {
		noise := o.noiseFinding()
		noise.Hosts = host.StopsAtStdoutNoise.Names()
		found.report(noise)
	}
	if result.Get(`content.#(type=="image")`).Exists() {
		found.report(ruleResultImage.Finding(host.SendsResultAsJSON.Names(),
			"Cline would send the image as base64 text, which the model cannot see",
			"have the tool save the image to a file, and return its path"))
	}
	for _, h := range host.All {
		if length := sentLength(h, result); length > host.ResultLimit(h) {
			found.report(o.resultCutFinding(h, length))
		}
	}
	return asWarnings(found.Findings)
}

func sentLength(h host.Host, result gjson.Result) int {
	if host.SendsResultAsJSON.Has(h) {
		return mcp.SentLength(result)
	}
	length := 0
	for _, item := range mcp.Items(result.Get("content")) {
		length += host.Length(item.Get("text").Str + item.Get("resource.text").Str)
	}
	return length
}

func (o *observation) resultCutFinding(h host.Host, length int) diag.Finding {
	message := fmt.Sprintf("the result has %s characters, and Cline would cut it to %s",
		humanize.Comma(int64(length)), humanize.Comma(int64(host.ResultLimit(h))))
	hint := "have the tool filter or page what it returns"
	if wrap.IsWrapped(o.Server) {
		hint = "the proxy lets the model read the rest of its text, in further turns; or " + hint
	}
	finding := ruleResultCut.Finding([]string{string(h)}, message, hint)
	return o.offerProxy(finding, "keep the rest of its text readable")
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
			format := item.Get("mimeType").Str
			parts = append(parts, fmt.Sprintf("[%s, %s, %s]", kind, format, diag.Count(size, "byte")))
		default:
			parts = append(parts, fmt.Sprintf("[%s %s]", kind, item.Get("uri").Str+item.Get("resource.uri").Str))
		}
	}
	if parts == nil {
		return string(pretty.Ugly(r.StructuredContent))
	}
	return strings.Join(parts, "\n")
}

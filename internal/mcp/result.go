package mcp

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/jsontext"
)

// SentLength returns the characters of a tool's result as the CLI and the extension send it to the
// model: all of it as JSON, with structured content and base64 data, however the server spelled it.
func SentLength(result gjson.Result) int {
	var decoded any
	if json.Unmarshal([]byte(result.Raw), &decoded) != nil {
		return host.Length(result.Raw)
	}
	text, _ := jsontext.Compact(decoded) // What was decoded encodes.
	return host.Length(string(text))
}

package toolset

import (
	"fmt"
	"strings"

	"github.com/tidwall/pretty"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/tokens"
)

// Tokens estimates what the tool adds to every request,
// in the form that Cline sends for a server of this name.
func (t Tool) Tokens(server string) int {
	name, _ := host.ToolName(server, t.Name())
	description := config.Raw(strings.TrimSpace(t.Description()))
	parameters := pretty.Ugly([]byte(t.SchemaAsSent()))
	const form = `{"type":"function","function":{"name":"%s","description":%s,"parameters":%s}}`
	return tokens.Estimate(fmt.Sprintf(form, name, description, parameters))
}

// Tokens is the sum of the tools' Tokens.
func (l List) Tokens(server string) (sum int) {
	for _, tool := range l {
		sum += tool.Tokens(server)
	}
	return sum
}

// costsMore reports whether the tools take more than limit tokens.
// It stops counting at the limit, because it runs each time a proxy starts.
func (l List) costsMore(limit int) bool {
	for _, tool := range l {
		limit -= tool.Tokens("")
		if limit < 0 {
			return true
		}
	}
	return false
}

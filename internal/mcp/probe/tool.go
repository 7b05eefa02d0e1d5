package probe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/toolset"
)

// Tool is one of a server's tools.
type Tool struct {
	Name        string          `json:"name"`
	ModelName   string          `json:"modelName"` // as the cli and the extension offer it
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	ReadOnly    bool            `json:"readOnly"` // by the server's own word
	Approved    bool            `json:"approved"` // the entry's autoApprove names it
	Hosts       host.Set        `json:"hosts"`    // those that offer it to the model

	server  string
	unasked host.Set
	hashed  bool
	tokens  int
}

func (l launch) newTool(raw gjson.Result) Tool {
	raw = l.maskJSON(raw)
	tool := Tool{
		Name:        raw.Get("name").String(),
		Description: raw.Get("description").String(),
		InputSchema: json.RawMessage(cmp.Or(raw.Get("inputSchema").Raw, "null")),
		ReadOnly:    raw.Get("annotations.readOnlyHint").Type == gjson.True,
		Hosts:       host.Set{},
		server:      l.Name,
		tokens:      toolset.Tool{Result: raw}.Tokens(l.Name),
	}
	tool.ModelName, tool.hashed = host.ToolName(l.Name, tool.Name)
	tool.Approved = slices.Contains(l.AutoApprove, tool.Name)
	tool.unasked = l.env.Cline.RunUnasked(l.Name, tool.Name, tool.Approved)
	return tool
}

// Tokens estimates what the tool's definition adds to every request.
func (t Tool) Tokens() int { return t.tokens }

// Notes says what would make a model pick or call the tool badly.
func (t Tool) Notes() []string {
	const (
		fewWords      = 4
		fewCharacters = 20 // Some languages put no spaces between words.
	)
	notes := []string{}
	description := strings.TrimSpace(t.Description)
	switch {
	case description == "":
		notes = append(notes, "it has no description, so the model must guess from the name")
	case len(strings.Fields(description)) < fewWords && len(description) < fewCharacters:
		notes = append(notes, "the description is vague: say what the tool does, and when to use it")
	}
	var bare []string
	for _, parameter := range t.Parameters() {
		if parameter.Description == "" && len(parameter.Types) == 0 && len(parameter.Choices) == 0 {
			bare = append(bare, parameter.Name)
		}
	}
	if len(bare) > 0 {
		notes = append(notes, fmt.Sprintf("neither a type nor a description says what goes in: %s", strings.Join(bare, ", ")))
	}
	return notes
}

// Unasked returns the hosts that run the tool without asking, with Cline's default switches.
func (t Tool) Unasked() host.Set {
	return t.Hosts.Intersect(t.unasked)
}

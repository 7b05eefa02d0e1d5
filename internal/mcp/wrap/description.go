package wrap

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/fileversion"
	"clinectl/internal/secrets"
)

// description is the JSON in Variable.
type description struct {
	Version  int             `json:"version"`
	Home     string          `json:"home,omitempty"`
	Owner    secrets.Owner   `json:"owner,omitempty"` // of its secrets and its login; none stands for the person
	Options  Options         `json:"options,omitzero"`
	Approved []string        `json:"approved,omitempty"` // the outer entry's autoApprove, which an index keeps whole
	Verbatim bool            `json:"verbatim,omitempty"`
	Escaped  []int           `json:"escaped,omitempty"` // the dollar signs that the entry itself had escaped
	Server   json.RawMessage `json:"server,omitempty"`
}

// Decode reads the value of Variable.
func Decode(text string) (Spec, error) {
	damaged := func(cause string) error {
		return diag.Refuse("the description in %s %s", Variable, cause).
			WithHint("take the last change back with clinectl undo, or add the server again with: clinectl mcp add --force")
	}
	if _, tooDeep := config.TooDeep([]byte(text)); tooDeep || !gjson.Valid(text) {
		return Spec{}, damaged("is not valid JSON")
	}
	if err := fileversion.Check("the description in "+Variable, []byte(text), version); err != nil {
		return Spec{}, diag.Refuse("%w", err).WithHint("upgrade clinectl")
	}
	var stored description
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields() // one that is ignored could be a restriction
	if err := decoder.Decode(&stored); err != nil {
		return Spec{}, damaged("cannot be read: " + strings.TrimPrefix(err.Error(), "json: "))
	}
	spec := Spec{Options: stored.Options, Home: stored.Home, entry: unescapeDollars(string(stored.Server), stored.Escaped),
		verbatim: stored.Verbatim}
	spec.Server = config.Entry{Member: config.Member{Value: gjson.Parse(spec.entry)}}.Server()
	spec.Server.AutoApprove = stored.Approved
	spec.Saved = true
	if len(spec.Secrets()) > 0 {
		spec.Server.Owner = string(cmp.Or(stored.Owner, secrets.Person))
	}
	if stored.Version != version || spec.Server.Command == "" && spec.Server.URL == "" {
		return Spec{}, damaged("lacks a version or a server")
	}
	if err := spec.Options.Validate(); err != nil {
		return Spec{}, damaged("is wrong: " + err.Error())
	}
	return spec, nil
}

func encode(stored description, spec Spec) (string, error) {
	entry, err := spec.currentEntry()
	if err != nil {
		return "", err
	}
	entry, stored.Escaped = escapeDollars(entry)
	data, err := json.Marshal(stored)
	if err != nil {
		return "", err
	}
	head, _ := escapeDollars(string(data))
	// The encoder would compact the entry and respell its strings.
	return fmt.Sprintf(`%s,"server":%s}`, head[:len(head)-1], entry), nil
}

// currentEntry returns the stored entry, starting or dialling what spec.Server does.
func (spec Spec) currentEntry() (string, error) {
	launch := spec.Server
	if spec.entry == "" {
		launch.Timeout = host.DefaultTimeout
		launch.Disabled = false
		launch.AutoApprove = nil
		return config.Encode(launch), nil
	}
	const name, prefix, suffix = "s", `{"` + config.ServersKey + `":{"s":`, "}}"
	data, err := config.Update([]byte(prefix+spec.entry+suffix), name, func(old *config.Server) error {
		launch.Timeout = old.Timeout
		launch.Disabled = old.Disabled
		launch.AutoApprove = old.AutoApprove
		*old = launch
		return nil
	})
	if err != nil {
		return "", err
	}
	return string(data[len(prefix) : len(data)-len(suffix)]), nil
}

package project

import (
	"encoding/json"
	"fmt"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/wrap"
)

// SetTeamOptions writes the proxy options that the team shares into an entry of the project's file. Nil takes them out.
func SetTeamOptions(data []byte, name string, options *wrap.Options) ([]byte, error) {
	setting := config.Setting{Key: wrap.TeamKey}
	if options != nil {
		if err := options.CheckShared(); err != nil {
			return nil, diag.Usage("%w", err).WithHint("give that option without --project")
		}
		setting.Raw = encodeOptions(options)
	}
	return config.Set(data, []string{config.ServersKey, name}, setting)
}

func encodeOptions(options *wrap.Options) string {
	if options == nil {
		return ""
	}
	data, _ := json.Marshal(options) // valid options always encode
	return string(data)
}

// Entry decodes a server of the project's file, with the team's options as its proxy's.
func (p *Project) Entry(name string) (live.Entry, error) {
	declared, err := p.Files().Find(name)
	if err != nil {
		return live.Entry{}, err
	}
	entry := live.Entry{Server: declared.Server()}
	options, err := wrap.TeamOptions(declared)
	if entry.Wrapped = options != nil; entry.Wrapped {
		entry.Proxy = *options
	}
	return entry, live.Explain(p.Path, err)
}

// CheckOptions reports an entry whose team options sync would refuse.
func CheckOptions(entry config.Entry) []diag.Finding {
	if _, err := wrap.TeamOptions(entry); err != nil {
		finding := ruleInvalid.Finding(nil, fmt.Sprintf("server %q: %v", entry.Name, err), "remove the field, and set them with: clinectl mcp wrap NAME --project")
		finding.Server = entry.Name
		return []diag.Finding{finding}
	}
	return nil
}

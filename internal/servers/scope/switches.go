package scope

import (
	"clinectl/config"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/repo"
)

// markSwitchedOff tells the proxy of each global server that some project has switched off to look
// at its window's project first.
func (d Derivation) markSwitchedOff(data []byte, repositories []*repo.Repository, keepAll bool) ([]byte, error) {
	doc, err := config.Parse(data)
	if err != nil {
		return nil, err
	}
	isOff := map[string]bool{}
	for _, repository := range repositories {
		for name, on := range repository.Record.Switches {
			isOff[name] = isOff[name] || !on
		}
	}
	mark := func(server *config.Server) error {
		if isOff[server.Name] {
			d.describe(server.Name).Describe(server)
		} else if !keepAll {
			wrap.Undescribe(server)
		}
		return nil
	}
	for _, entry := range doc.Entries {
		marked := entry.Server()
		_ = mark(&marked)
		if !wrap.IsWrapped(marked) || marked.SameMeaning(entry.Server()) {
			continue
		}
		if data, err = config.Update(data, entry.Name, mark); err != nil {
			return nil, err
		}
	}
	return data, nil
}

package live

import (
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/wrap"
)

// Differences says, file by file, how a server differs in meaning from its first copy.
func (files Files) Differences(name string) []Difference {
	if len(files) < 2 {
		return nil
	}
	var first *config.Server
	var differences []Difference
	for _, file := range files {
		entry, ok := file.Doc.Lookup(name)
		if !ok && (file.IsScope() || files.IsScoped(name)) {
			continue
		}
		if !ok {
			differences = append(differences, Difference{Path: file.Path, Target: file.Target, Missing: true, Fields: []string{}})
			continue
		}
		server := file.meaning(entry)
		if first == nil {
			first = &server
		} else if fields := first.DifferingFields(server); len(fields) > 0 {
			differences = append(differences, Difference{Path: file.Path, Target: file.Target, Fields: fields})
		}
	}
	return differences
}

// meaning is the entry as the file's own hosts take it: to legacy, "transportType" means nothing.
func (file File) meaning(entry config.Entry) config.Server {
	server := entry.Server()
	if !file.Hosts.Has(host.CLI) && len(file.Hosts) > 0 {
		if read, faults := entry.Judge(file.Hosts[0], nil); len(faults) == 0 {
			server = read
		}
	}
	return wrap.Inner(server)
}

// Difference is how one live file disagrees about a server.
type Difference struct {
	Path    string   `json:"path"`
	Target  string   `json:"target"`
	Missing bool     `json:"missing"`
	Fields  []string `json:"fields"`
}

func (d Difference) String() string {
	if d.Missing {
		return "not in " + d.Target
	}
	return "differs in " + d.Target + " (" + strings.Join(d.Fields, ", ") + ")"
}

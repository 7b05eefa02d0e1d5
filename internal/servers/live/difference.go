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
		difference := Difference{Path: file.Path, Target: file.Target, Fields: []string{}}
		if !ok {
			// Only a global server is meant to be in every global file.
			belongsHere := !file.IsScope() && !files.IsScoped(name)
			if belongsHere {
				difference.Missing = true
				differences = append(differences, difference)
			}
			continue
		}
		server := file.serverAsRead(entry)
		if first == nil {
			first = &server
			continue
		}
		difference.Fields = first.DifferingFields(server)
		if len(difference.Fields) > 0 {
			differences = append(differences, difference)
		}
	}
	return differences
}

// serverAsRead returns the server that the file's own hosts read from an entry. Hosts differ in
// this: legacy, for example, ignores "transportType".
func (file File) serverAsRead(entry config.Entry) config.Server {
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

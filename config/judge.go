package config

import (
	"fmt"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
)

// Fault is one reason why a host refuses a whole file.
type Fault struct {
	Server  string       // the entry at fault; empty when it is the file
	Field   string       // "args", "env.PORT"; empty when it is the whole entry
	At      gjson.Result // the value at fault, or the object that lacks it
	Message string       // holds no value from the file but a transport's name
	Missing bool         // the field is required, and absent
}

// Reading is what one host makes of a file.
type Reading struct {
	Servers []Server // what it loads when there is no fault
	Faults  []Fault  // any one of these costs every server; those of the first maxBadEntries entries that have any
}

// maxBadEntries is as many as anyone will read about at once.
const maxBadEntries = 100

// Lookup finds an environment variable. A nil Lookup finds none.
type Lookup func(name string) (string, bool)

// Judge reads the file as h does. Lookup serves the hosts that expand ${env:NAME} before they validate.
func (d *Document) Judge(h host.Host, lookup Lookup) Reading {
	var reading Reading
	if !d.Servers.Exists() {
		if !takenAsEmpty(h, d.Root.Raw) {
			reading.Faults = []Fault{{At: d.Root, Message: fmt.Sprintf("the file has no %q object", ServersKey)}}
		}
		return reading
	}
	reading.Servers = make([]Server, 0, len(d.Entries))
	badEntries := 0
	for _, entry := range d.Entries {
		if entry.Name == protoName && h != host.Legacy {
			continue
		}
		server, faults := entry.Judge(h, lookup)
		reading.Servers = append(reading.Servers, server)
		reading.Faults = append(reading.Faults, faults...)
		if len(faults) > 0 {
			badEntries++
		}
		if badEntries == maxBadEntries {
			break
		}
	}
	if reading.Faults != nil {
		reading.Servers = nil
	}
	return reading
}

// JavaScript gives this key a meaning of its own: the SDK hosts drop the entry, and legacy refuses the file.
const protoName = "__proto__"

// Judge reads the entry as h does: it takes the first shape that fits in full. If none does, the
// faults are those of the shape that the entry was meant to have. Values come back unexpanded.
func (e Entry) Judge(h host.Host, lookup Lookup) (Server, []Fault) {
	server, faults := e.fit(h, lookup)
	return server.ReadBy(h), faults
}

// ReadBy returns s as h uses it: the CLI dials the URL of a plain "npx mcp-remote URL" itself.
func (s Server) ReadBy(h host.Host) Server {
	if url, dialed := host.RemoteProxyURL(s.Command, s.Args, s.Env); dialed && h == host.CLI {
		s.Type = StreamableHTTP
		s.URL = url
		s.Command = ""
		s.Args = nil
		s.Cwd = ""
	}
	return s
}

// takenAsEmpty reports whether h sees no servers in this text without parsing it, even behind a BOM.
func takenAsEmpty(h host.Host, text string) bool {
	text = host.Trim(text)
	isEmpty := text == "" || text == "{}" || text == `{"mcpServers":{}}`
	return isEmpty && h != host.CLI
}

func (e Entry) fit(h host.Host, lookup Lookup) (Server, []Fault) {
	check := checker{host: h, lookup: lookup, entry: e, fields: Members(e.Value)}
	switch {
	case e.Name == protoName:
		check.fault("", e.Key, "%q cannot be a server's name", protoName)
		return Server{}, check.faults
	case !e.Value.IsObject():
		check.fault("", e.Value, "the entry is %s, not an object", describe(e.Value))
		return Server{}, check.faults
	}
	check.common()
	// Each shape gets a copy of the checker, so that it collects its own faults.
	nested := check
	stdio := check
	remote := check
	if transport := lastValue(check.fields, "transport"); transport.IsObject() {
		server := nested.nested(transport)
		if nested.faults == nil {
			return server, nil
		}
	}
	hasCommand := lastValue(check.fields, "command").Exists()
	hasURL := lastValue(check.fields, "url").Exists()
	if hasCommand || !hasURL {
		server := stdio.flatStdio()
		if stdio.faults == nil {
			return server, nil
		}
	}
	server := remote.flatRemote()
	if remote.faults == nil {
		return server, nil
	}
	switch {
	case isNested(check.fields):
		return Server{}, nested.faults
	case !hasCommand && !hasURL:
		check.fault("", e.Value, `the entry has neither "command" nor "url"`)
		return Server{}, check.faults
	case hasCommand && (!hasURL || e.Server().Type == Stdio):
		return Server{}, stdio.faults
	}
	return Server{}, remote.faults
}

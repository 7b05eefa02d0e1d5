package config

import (
	"github.com/tidwall/gjson"
)

// Nested reports whether the entry keeps its launch fields under "transport", as Cline's CLI writes it.
func (e Entry) Nested() bool { return isNested(Members(e.Value)) }

func isNested(entry []Member) bool {
	transport := Members(lastValue(entry, "transport"))
	if transport == nil {
		return false
	}
	if !hasCommandOrURL(entry) {
		return true
	}
	return hasCommandOrURL(transport) && lastValue(transport, "type").Exists()
}

func hasCommandOrURL(fields []Member) bool {
	return lastValue(fields, "command").Exists() || lastValue(fields, "url").Exists()
}

// Server returns what the entry means, as far as that can be told even when a host refuses it.
// Where hosts disagree it follows the CLI; Judge gives each host's own reading.
func (e Entry) Server() Server {
	entry := Members(e.Value)
	launch := entry
	if isNested(entry) {
		launch = Members(lastValue(entry, "transport"))
	}
	transport, known := ParseTransport(lastValue(launch, "type").Str)
	if !known {
		transport, known = ParseTransport(lastValue(launch, "transportType").Str)
	}
	if !known {
		transport = Stdio
		if !lastValue(launch, "command").Exists() && lastValue(launch, "url").Exists() {
			transport = SSE
		}
	}
	return readServer(e.Name, transport, entry, launch)
}

func readServer(name string, transport Transport, entry, launch []Member) Server {
	server := Server{
		Name:        name,
		Type:        transport,
		Timeout:     lastValue(entry, "timeout").Num,
		Disabled:    lastValue(entry, "disabled").Type == gjson.True,
		AutoApprove: readList(lastValue(entry, "autoApprove")),
	}
	if transport == Stdio {
		server.Command = lastValue(launch, "command").Str
		server.Cwd = lastValue(launch, "cwd").Str
		server.Args = readList(lastValue(launch, "args"))
		server.Env = readMap(lastValue(launch, "env"))
	} else {
		server.URL = lastValue(launch, "url").Str
		server.Headers = readMap(lastValue(launch, "headers"))
	}
	return server
}

// Items returns a list's items with their offsets. Anything else has none.
func Items(list gjson.Result) []gjson.Result {
	var items []gjson.Result
	if list.IsArray() {
		list.ForEach(func(_, item gjson.Result) bool {
			items = append(items, item)
			return true
		})
	}
	return items
}

func readList(list gjson.Result) []string {
	var texts []string
	if list.IsArray() {
		list.ForEach(func(_, item gjson.Result) bool {
			texts = append(texts, item.String())
			return true
		})
	}
	return texts
}

func readMap(object gjson.Result) map[string]string {
	members := Members(object)
	if members == nil {
		return nil
	}
	values := make(map[string]string, len(members))
	for _, member := range members {
		values[member.Key.Str] = member.Value.String()
	}
	return values
}

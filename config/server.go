// Package config reads, judges and edits an MCP settings file. It takes bytes and returns values,
// and an edit keeps every byte outside it.
package config

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Transport is how Cline talks to a server, spelled as Cline spells it.
type Transport string

// The transports.
const (
	Stdio          Transport = "stdio"
	SSE            Transport = "sse"
	StreamableHTTP Transport = "streamableHttp"
)

// ParseTransport reads a transport in the spelling of Cline or of another client.
func ParseTransport(text string) (Transport, bool) {
	letters := strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_ ", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
	switch letters {
	case "stdio", "local":
		return Stdio, true
	case "sse":
		return SSE, true
	case "http", "streamablehttp", "streamable", "httpstream":
		return StreamableHTTP, true
	}
	return "", false
}

// GuessTransport picks a transport from a URL alone: SSE for a path that ends in /sse.
func GuessTransport(url string) Transport {
	if end := strings.IndexAny(url, "?#"); end >= 0 {
		url = url[:end]
	}
	if strings.HasSuffix(strings.TrimRight(url, "/"), "/sse") {
		return SSE
	}
	return StreamableHTTP
}

// Server is what an entry means, whichever form it is written in.
type Server struct {
	Name string
	Type Transport

	// For Stdio.
	Command string
	Args    []string
	Env     map[string]string
	Cwd     string

	// For SSE and StreamableHTTP.
	URL     string
	Headers map[string]string

	Timeout     float64 // seconds; 0 when the entry has none
	Disabled    bool
	AutoApprove []string

	// Owner says whose secrets its references stand for. It is no field of Cline's, and is empty
	// for a global server that reads its own.
	Owner string
}

// Clone returns a copy that shares nothing with s.
func (s Server) Clone() Server {
	s.Args = slices.Clone(s.Args)
	s.AutoApprove = slices.Clone(s.AutoApprove)
	s.Env = maps.Clone(s.Env)
	s.Headers = maps.Clone(s.Headers)
	return s
}

// SameLaunch reports whether both start or dial the same thing in the same way.
func (s Server) SameLaunch(other Server) bool {
	return s.Type == other.Type && s.Command == other.Command && slices.Equal(s.Args, other.Args) &&
		maps.Equal(s.Env, other.Env) && s.Cwd == other.Cwd && s.URL == other.URL && maps.Equal(s.Headers, other.Headers)
}

// MapText returns a copy with change applied to each value that says how to start or dial the server.
func (s Server) MapText(change func(string) string) Server {
	s = s.Clone()
	s.Command, s.Cwd, s.URL = change(s.Command), change(s.Cwd), change(s.URL)
	for i, arg := range s.Args {
		s.Args[i] = change(arg)
	}
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for key, value := range values {
			values[key] = change(value)
		}
	}
	return s
}

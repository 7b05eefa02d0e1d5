package config

import (
	"maps"
	"slices"
	"strings"
)

// SetCommand makes s a stdio server that runs this command.
func (s *Server) SetCommand(command string, args []string) {
	s.Type = Stdio
	s.Command = command
	s.Args = args
	s.URL = ""
	s.Headers = nil
}

// SetURL makes s a remote server at this URL, with the transport that the URL suggests.
func (s *Server) SetURL(url string) {
	s.Type = GuessTransport(url)
	s.URL = url
	s.Command = ""
	s.Args = nil
	s.Env = nil
	s.Cwd = ""
}

// SetEnv sets an environment variable.
func (s *Server) SetEnv(name, value string) {
	if s.Env == nil {
		s.Env = map[string]string{}
	}
	s.Env[name] = value
}

// SetHeader sets a header, in place of any whose name differs only in case.
func (s *Server) SetHeader(name, value string) {
	s.UnsetHeader(name)
	if s.Headers == nil {
		s.Headers = map[string]string{}
	}
	s.Headers[name] = value
}

// UnsetHeader removes a header, whatever its case.
func (s *Server) UnsetHeader(name string) {
	maps.DeleteFunc(s.Headers, func(have, _ string) bool { return strings.EqualFold(have, name) })
}

// Approve adds the tools that AutoApprove does not have yet.
func (s *Server) Approve(tools ...string) {
	for _, tool := range tools {
		if !slices.Contains(s.AutoApprove, tool) {
			s.AutoApprove = append(s.AutoApprove, tool)
		}
	}
}

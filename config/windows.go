package config

import "clinectl/internal/cline/host"

// AlteredByCmd returns a word of the command line that the CLI's shell would not pass on as it is, on the system goos.
func (s Server) AlteredByCmd(goos string) (word string, altered bool) {
	// A whole line in Command has a finding of its own, and only that shell can run it.
	if s.ReadBy(host.CLI).Type != Stdio || s.HoldsCommandLine() {
		return "", false
	}
	return host.AlteredByCmd(goos, s.Command, s.Args)
}

package config

import (
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/redact"
)

// Masked returns a copy of s that is safe to print.
func (s Server) Masked() Server {
	s.Command = redact.Text(s.Command)
	s.Args = redact.Args(s.Args)
	s.URL = redact.URL(s.URL)
	s.Env = redact.Map(s.Env)
	s.Headers = redact.Map(s.Headers)
	return s
}

// ForReview is Masked for a server that someone else wrote and the person must judge. Masking must
// not hide what runs: the command and arguments that no flag names stay, and so does a value that
// could be run whose hidden part is more than one plain word.
func (s Server) ForReview() Server {
	shown := s.Masked()
	shown.Command = s.Command
	for i, arg := range s.Args {
		unnamed := shown.Args[i] == redact.Mask && !redact.IsSecretName(redact.ArgName(s.Args[:i], arg))
		if unnamed || hidesCode(arg, shown.Args[i]) {
			shown.Args[i] = arg
		}
	}
	hasScript := s.HasScript()
	for name, value := range s.Env {
		mayRun := hasScript || !redact.IsSecretName(name)
		if mayRun && hidesCode(value, shown.Env[name]) {
			shown.Env[name] = value
		}
	}
	return shown
}

func hidesCode(value, masked string) bool {
	return slices.ContainsFunc(redact.Hidden(value, masked), func(hidden string) bool {
		return strings.ContainsAny(hidden, " \t\n$`;|&<>()")
	})
}

// HasScript reports whether the command line holds a program, which could run any other value of the entry.
func (s Server) HasScript() bool {
	for i, arg := range s.Args {
		takesScript := slices.Contains([]string{"-c", "-lc", "-ec", "/c", "-e", "--eval", "-command"}, strings.ToLower(arg))
		// Docker's -e takes a variable, which has none of these.
		if takesScript && i+1 < len(s.Args) && strings.ContainsAny(s.Args[i+1], " $%(") {
			return true
		}
	}
	return false
}

// Credentials returns what Masked hides, to mask it also where a server or an error repeats it.
func (s Server) Credentials() redact.Known {
	masked := s.Masked()
	known := slices.Concat(redact.Hidden(s.Command, masked.Command), redact.Hidden(s.URL, masked.URL))
	for i, arg := range s.Args {
		known = append(known, redact.Hidden(arg, masked.Args[i])...)
	}
	for name, value := range s.Env {
		known = append(known, redact.Hidden(value, masked.Env[name])...)
	}
	for name, value := range s.Headers {
		known = append(known, redact.Hidden(value, masked.Headers[name])...)
	}
	return known
}

// Target returns the command line or the URL, as it is: call Masked first to print it.
func (s Server) Target() string {
	if s.Type == Stdio {
		return diag.Shell(append([]string{s.Command}, s.Args...)...)
	}
	return s.URL
}

package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"clinectl/internal/cline/host"
	"clinectl/internal/redact"
)

// ValidateName says why a server cannot have this name, if it cannot.
func ValidateName(name string) error {
	switch {
	case host.Trim(name) == "":
		return errors.New("the server's name is empty")
	case name == protoName:
		return fmt.Errorf("a server named %q does not load in Cline", name)
	case !utf8.ValidString(name):
		return errors.New("the server's name is not valid UTF-8")
	}
	return nil
}

// IsHTTP reports whether text starts as an http or https URL does.
func IsHTTP(text string) bool {
	lower := strings.ToLower(text)
	return strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://")
}

// ValidateURL says why a server cannot have this URL, if it cannot.
func ValidateURL(url string) error {
	// A reference can stand for the host or the port, and the proxy resolves it at launch.
	hasReference := strings.Contains(url, "${env:") || strings.Contains(url, "${secret:")
	isValid := IsHTTP(url) && IsURL(url)
	if hasReference {
		isValid = IsHTTP(url) || strings.HasPrefix(url, "${")
	}
	if !isValid {
		return fmt.Errorf("%q is not a valid http or https URL", redact.URL(url))
	}
	return nil
}

// Validate says why s cannot be written as an entry that every host loads, if it cannot.
func (s Server) Validate() error {
	if err := ValidateName(s.Name); err != nil {
		return err
	}
	if s.Timeout != 0 && !isTimeout(s.Timeout) {
		return errTimeoutRange
	}
	storable := true
	s.MapText(func(text string) string {
		storable = storable && utf8.ValidString(text) && !strings.Contains(text, "\x00")
		return text
	})
	switch {
	case !storable:
		return errors.New("a value is not valid UTF-8 text, so JSON cannot hold it")
	case s.Type == Stdio && host.Trim(s.Command) == "":
		return errors.New("the command is empty")
	case s.Type == Stdio && len(s.Headers) > 0:
		return errors.New("headers go with a URL, not with a command")
	case s.Type == Stdio:
		return nil
	case len(s.Env) > 0 || s.Cwd != "":
		return errors.New("environment variables and a working folder go with a command, not with a URL")
	}
	return cmp.Or(ValidateHeaders(s.Headers), ValidateURL(s.URL))
}

// ValidateHeaders names the first header that no host can send, if there is one.
func ValidateHeaders(headers map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if why := host.FetchRefusesHeader(name, headers[name]); why != "" {
			return fmt.Errorf("the header %q cannot be sent by Cline: %s", redact.Text(name), why)
		}
	}
	return nil
}

// ParseEnv reads NAME=value. The error never repeats the text, which may be a credential.
func ParseEnv(pair string) (name, value string, err error) {
	name, value, found := strings.Cut(pair, "=")
	if !found || name == "" || strings.ContainsAny(name, " \t\n") || !utf8.ValidString(name) {
		return "", "", errors.New("a variable is written NAME=value")
	}
	return name, value, nil
}

// ParseHeader reads "Name: value" as Cline's CLI does. The error never repeats the text.
func ParseHeader(line string) (name, value string, err error) {
	name, value, _ = strings.Cut(line, ":")
	name = host.Trim(name)
	value = host.Trim(value)
	if !httpguts.ValidHeaderFieldName(name) || value == "" {
		return "", "", errors.New("a header is written 'Name: value'")
	}
	return name, value, nil
}

var errTimeoutRange = fmt.Errorf("a timeout counts seconds, from %d to %d", host.MinTimeout, host.MaxTimeout)

func isTimeout(seconds float64) bool { return seconds >= host.MinTimeout && seconds <= host.MaxTimeout }

// ParseTimeout reads a number of seconds that every host takes as it is.
func ParseTimeout(text string) (float64, error) {
	seconds, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(text), "s"), 64)
	if err != nil || !isTimeout(seconds) {
		return 0, errTimeoutRange
	}
	return seconds, nil
}

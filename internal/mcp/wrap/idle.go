package wrap

import (
	"errors"
	"strings"
	"time"
)

// Idle says how long a server may go unused before the proxy stops it: a duration such as "10m",
// or Never. The zero value leaves that to the proxy.
type Idle string

// Never keeps a server running for as long as Cline is connected.
const Never Idle = "never"

// ParseIdle reads the value of --idle. Zero means Never, and an empty text gives the zero value.
func ParseIdle(text string) (Idle, error) {
	idle := Idle(strings.ToLower(strings.TrimSpace(text)))
	if err := idle.validate(); err != nil {
		return "", err
	}
	if idle != "" && idle.Duration() == 0 {
		return Never, nil
	}
	return idle, nil
}

// Duration returns 0 for Never and for the zero value.
func (i Idle) Duration() time.Duration {
	duration, _ := time.ParseDuration(string(i))
	return duration
}

func (i Idle) validate() error {
	if i == "" || i == Never {
		return nil
	}
	duration, err := time.ParseDuration(string(i))
	if err != nil || duration < 0 {
		return errors.New("an idle time is a duration such as 90s, 10m or 2h, or the word never")
	}
	return nil
}

package platform

import (
	"errors"
	"time"
)

// ErrInUse is why a file that another program holds open on Windows cannot be read, replaced or moved.
var ErrInUse = errors.New("it is in use by another program")

// RetryWhileBusy runs a file operation, and again for a moment while another program holds the file:
// on Windows, virus scanners, indexers and Cline's own reads all do that briefly.
func RetryWhileBusy(operation func() error) error {
	const patience, longestPause = 2 * time.Second, 100 * time.Millisecond
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := operation()
		if !IsBusy(err) {
			return err
		}
		if time.Now().After(deadline) {
			return ErrInUse
		}
		time.Sleep(pause)
	}
}

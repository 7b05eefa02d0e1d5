//go:build !linux && !darwin && !windows

package proc

import (
	"errors"
	"time"
)

// StartTime cannot tell when a process was started on this system.
func StartTime(int) (time.Time, error) { return time.Time{}, errors.ErrUnsupported }

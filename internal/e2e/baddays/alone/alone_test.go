//go:build unix

// Package alone runs the bad days without Cline's hub.
package alone

import (
	"testing"

	"clinectl/internal/e2e/baddays"
)

func TestMain(m *testing.M) { baddays.Main(m) }

func TestBadDaysWithoutTheHub(t *testing.T) { baddays.Run(t, false) }

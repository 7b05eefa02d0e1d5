//go:build unix

// Package hub runs the bad days with Cline's hub.
package hub

import (
	"testing"

	"clinectl/internal/e2e/baddays"
)

func TestMain(m *testing.M) { baddays.Main(m) }

func TestBadDaysWithTheHub(t *testing.T) { baddays.Run(t, true) }

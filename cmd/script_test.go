package cmd

import (
	"testing"

	"clinectl/internal/testutil/script"
)

func TestMain(m *testing.M) { script.Main(m, Main) }

// TestScripts runs the scripts that need nothing installed. The others run in internal/e2e.
func TestScripts(t *testing.T) { script.Run(t, "testdata/script") }

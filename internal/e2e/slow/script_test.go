// Package slow holds the tests that install other programs, such as uv and a keychain,
// or that run clinectl hundreds of times.
package slow

import (
	"testing"

	"clinectl/cmd"
	"clinectl/internal/testutil/script"
)

func TestMain(m *testing.M) { script.Main(m, cmd.Main) }

func TestScripts(t *testing.T) { script.Run(t, "testdata/script/slow") }

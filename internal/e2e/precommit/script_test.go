// Package precommit holds the scripts in which the real pre-commit builds and runs clinectl.
package precommit

import (
	"testing"

	"clinectl/cmd"
	"clinectl/internal/testutil/script"
)

func TestMain(m *testing.M) { script.Main(m, cmd.Main) }

func TestScripts(t *testing.T) { script.Run(t, "testdata/script/precommit") }

// Package scripts holds the scripts in which the published Cline is the judge.
package scripts

import (
	"testing"

	"clinectl/cmd"
	"clinectl/internal/testutil/script"
)

func TestMain(m *testing.M) { script.Main(m, cmd.Main) }

func TestScripts(t *testing.T) { script.Run(t, "testdata/script/realcline") }

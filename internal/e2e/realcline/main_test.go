// Package realcline holds the tests in which the published Cline, or its library, is the judge.
package realcline

import (
	"testing"

	"clinectl/cmd"
	"clinectl/internal/testutil/script"
)

func TestMain(m *testing.M) { script.Main(m, cmd.Main) }

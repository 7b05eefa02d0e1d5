package ui

import (
	"slices"
	"testing"

	"clinectl/platform"
)

func TestAWindowsEditorKeepsItsBackslashes(t *testing.T) {
	for setting, program := range map[string]string{
		`C:\tools\ed.cmd --wait`:      `C:\tools\ed.cmd`,
		`"C:\my tools\ed.cmd" --wait`: `C:\my tools\ed.cmd`,
	} {
		words, err := Console{}.Editor(platform.Env{OS: "windows", Vars: []string{"EDITOR=" + setting}})
		if err != nil || !slices.Equal(words, []string{program, "--wait"}) {
			t.Errorf("%s: got %q, %v", setting, words, err)
		}
	}
}

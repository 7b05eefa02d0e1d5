package script

import (
	"fmt"
	"strings"
	"testing"
)

func TestCommandsAreFoundInMessages(t *testing.T) {
	for output, want := range map[string]string{
		"  hint: clinectl mcp login docs":                            `["mcp" "login" "docs"] true`,
		`  "hint": "use: clinectl mcp show 'a, b'; or not",`:         `["mcp" "show" "a, b"] true`,
		"hint: run clinectl doctor to see why":                       `["doctor"] true`,
		"hint: repair it, then: clinectl mcp sync":                   `["mcp" "sync"] false`,
		"hint: approve them with: clinectl mcp approve docs TOOL...": `["mcp" "approve" "docs" "TOOL..."] false`,
		"Take it back with: clinectl undo.":                          `["undo"] true`,
		"error: this clinectl reads version 1":                       "",
	} {
		var got strings.Builder
		for _, found := range hintsIn(output) {
			fmt.Fprintf(&got, "%q %t", found.args, found.isReady)
		}
		if got.String() != want {
			t.Errorf("%s: got %s, want %s", output, &got, want)
		}
	}
}

// Package early ends a stand-in that the CLI has started, before the rest of the program is initialised.
//
// The CLI starts every stand-in for every task, though the plugin serves it, and initialisers are half of what a start costs.
// Go initialises packages in the order of their paths once their imports are ready, so this one must import next to nothing.
package early

import (
	"bufio"
	"io"
	"os"
	"strings"
)

// Stdin is os.Stdin, with whatever was read here.
var Stdin io.Reader = os.Stdin

func init() {
	if len(os.Args) != 3 || os.Args[1] != "mcp" || os.Args[2] != "route" || os.Getenv("CLINECTL_ROUTE") == "" {
		return
	}
	lines := bufio.NewReader(os.Stdin)
	first, _ := lines.ReadString('\n')
	// A greeting in any other form takes the long way, which gives the same answers.
	const start = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05",`
	if !strings.HasPrefix(first, start) || !strings.Contains(first, `"clientInfo":{"name":"@cline/core"`) {
		Stdin = io.MultiReader(strings.NewReader(first), lines)
		return
	}
	const greeting = `{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"stand-in","version":"clinectl"}}`
	_, _ = os.Stdout.WriteString(`{"jsonrpc":"2.0","id":1,"result":` + greeting + "}\n")
	for line, err := "", error(nil); err == nil; line, err = lines.ReadString('\n') {
		if strings.Contains(line, `"id":2,"method":"tools/list"`) {
			_, _ = os.Stdout.WriteString(`{"jsonrpc":"2.0","id":2,"result":{"tools":[]}}` + "\n")
			break
		}
	}
	os.Exit(0)
}

// Command clinectl manages the MCP servers and skills of Cline.
package main

import (
	"os"

	"clinectl/cmd"
)

func main() { os.Exit(cmd.Main()) }

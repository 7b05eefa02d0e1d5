//go:build tools

// Command extras writes the shell completions and man pages that the packages carry:
//
//	go run -tags tools ./tools/extras DIR
//
// The build tag keeps it out of `go install ./...`, which pre-commit runs.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"clinectl/cmd"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: extras DIR")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(dir string) error {
	completions := filepath.Join(dir, "completions")
	man := filepath.Join(dir, "man")
	// The page of a command that is gone must not linger.
	if err := errors.Join(os.RemoveAll(man), os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cmd.Tree()
	err := errors.Join(
		root.GenBashCompletionFileV2(filepath.Join(completions, "clinectl.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_clinectl")),
		root.GenFishCompletionFile(filepath.Join(completions, "clinectl.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "clinectl.ps1")),
	)
	escapeMarkdown(root)
	return errors.Join(err, doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "clinectl", Manual: "clinectl manual"}, man))
}

// escapeMarkdown keeps help text as it is written: cobra passes it through a Markdown renderer.
func escapeMarkdown(c *cobra.Command) {
	escape := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `_`, `\_`, `<`, `\<`).Replace
	c.Short, c.Long, c.DisableAutoGenTag = escape(c.Short), escape(c.Long), true
	for _, sub := range c.Commands() {
		escapeMarkdown(sub)
	}
}

package lint

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkRun checks 1,000 skills of 10 KB, each of which is cut and so has a finding.
func BenchmarkRun(b *testing.B) {
	body := strings.Repeat("## A step\n\nRead the diff through, check each `changed` file against [the "+
		"guide](https://example.com/guide),\nand note what might go wrong — briefly: one line for each risk.\n\n", 58)
	files := map[string]string{}
	for i := range 1000 {
		name := fmt.Sprintf("skill-%d", i)
		files[".cline/skills/"+name+"/SKILL.md"] = "---\nname: " + name +
			"\ndescription: Reviews a change. Use when a review is asked for.\n---\n\n" + body
	}
	linter := newProject(b, files)
	b.ReportAllocs()
	for b.Loop() {
		if report := run(b, linter, "."); len(report.Findings) != len(files) {
			b.Fatalf("%d findings for %d files", len(report.Findings), len(files))
		}
	}
}

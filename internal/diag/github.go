package diag

import (
	"fmt"
	"path/filepath"
	"strings"
)

// GitHub prints findings as GitHub Actions workflow commands, which annotate the lines of a pull request.
// Paths should be relative to the repository's root.
func (p Printer) GitHub(findings []Finding) {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, f := range findings {
		command := string(f.Severity)
		place := ""
		if f.Severity == SeverityNote {
			command = "notice"
		}
		if f.Path != "" {
			place = "file=" + property.Replace(Safe(filepath.ToSlash(f.Path))) + ","
		}
		if f.Line > 0 {
			place += fmt.Sprintf("line=%d,col=%d,", f.Line, f.Column)
		}
		message := data.Replace(Safe(f.withHint()))
		p.write(fmt.Sprintf("::%s %stitle=%s::%s\n", command, place, property.Replace(f.Rule), message))
	}
}

package importer

import "clinectl/internal/diag"

var (
	ruleSkipped = diag.Rule{
		ID: "server-import-skipped", Severity: diag.SeverityWarning,
		Summary: "A server was not imported",
		Explanation: "The entry is not something that Cline can run: it has no command or URL, it uses a transport that Cline lacks, " +
			"or it has the name of a different server. One invalid entry makes Cline drop all the others, " +
			"so it is left out and the rest are imported.",
	}
	ruleDropped = diag.Rule{
		ID: "server-import-dropped", Severity: diag.SeverityWarning,
		Summary:     "A setting has no equal in Cline",
		Explanation: "The server is imported without it. For a tool filter, the hint gives the `mcp wrap` command that does the same.",
	}
	ruleChanged = diag.Rule{
		ID: "server-import-changed", Severity: diag.SeverityNote,
		Summary: "A value was adapted for Cline",
		Explanation: "Cline has one timeout, in seconds, and knows no variable other than ${env:NAME}. " +
			"The finding says what the import wrote instead, and `mcp set` changes it.",
	}
	ruleValue = diag.Rule{
		ID: "server-import-value", Severity: diag.SeverityWarning,
		Summary: "An imported server still needs a value",
		Explanation: "The file holds a placeholder, or refers to a value that the other client keeps elsewhere, such as a VS Code input. " +
			"Cline passes that text on as it is. Import on a terminal to be asked, or give the value with --input.",
	}
	ruleExport = diag.Rule{
		ID: "server-export-dropped", Severity: diag.SeverityWarning,
		Summary:     "The other client's format cannot hold a server or a setting",
		Explanation: "The export leaves it out. The finding says what is missing, so that it can be set up in that client.",
	}
	rulePlaceholder = diag.Rule{
		ID: "server-export-placeholder", Severity: diag.SeverityNote,
		Summary:     "A credential was exported as a placeholder",
		Explanation: "Give the other client the value, or export with --reveal. A value in clinectl's secret store is never exported.",
	}
)

// Rules returns the rules of import and export.
func Rules() []diag.Rule {
	return []diag.Rule{ruleSkipped, ruleDropped, ruleChanged, ruleValue, ruleExport, rulePlaceholder}
}

package catalog

import "clinectl/internal/diag"

var (
	ruleUnavailable = diag.Rule{
		ID: "machine-catalog-unavailable", Severity: diag.SeverityWarning,
		Summary: "A catalogue did not answer in full",
		Explanation: "The search shows what did arrive. Try again, allow more time with --timeout, or name a mirror in " +
			marketplaceVariable + " or " + registryVariable + ".",
	}
	ruleListing = diag.Rule{
		ID: "server-listing", Severity: diag.SeverityWarning,
		Summary: "A catalogue listing needs attention",
		Explanation: "The listing is deprecated, names no exact version, or asks for a value without saying how the server takes it. " +
			"Read the server's own instructions before you rely on it.",
	}
)

// Rules returns the rules of the catalogues.
func Rules() []diag.Rule { return []diag.Rule{ruleUnavailable, ruleListing} }

func listingFinding(message, hint string) diag.Finding {
	return ruleListing.Finding(nil, message, hint)
}

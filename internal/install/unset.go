package install

import "clinectl/internal/diag"

// IsSecretUnset reports whether a finding says that a server's secret has no value.
func IsSecretUnset(finding diag.Finding) bool { return finding.Rule == ruleSecretUnset.ID }

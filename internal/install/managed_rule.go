package install

import "clinectl/internal/diag"

// ManagedRule returns the rule for a command that Managed finds, which doctor reports too.
func ManagedRule() diag.Rule { return ruleManaged }

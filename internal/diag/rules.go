package diag

// RuleIDs returns the ids of rules, in their order.
func RuleIDs(rules []Rule) []string {
	ids := make([]string, len(rules))
	for i, rule := range rules {
		ids[i] = rule.ID
	}
	return ids
}

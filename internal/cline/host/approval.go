package host

import "strings"

// BreaksApproval reports whether a server's name keeps the hosts in AsksUnlessApproved from finding
// its autoApprove list: they take the name to end at the first "__".
func BreaksApproval(server string) bool { return strings.Index(server+"__", "__") < len(server) }

// RunUnasked returns the hosts that run a tool without a question, with Cline's default switches.
// Approved says whether the entry's autoApprove names it.
func RunUnasked(server, tool string, approved bool) Set {
	if _, hashed := ToolName(server, tool); hashed || approved && !BreaksApproval(server) {
		return All
	}
	return All.Without(AsksUnlessApproved)
}

// ApprovalEffectFor says what the autoApprove list of a server of this name does on h.
func ApprovalEffectFor(h Host, server string) string {
	switch {
	case AsksUnlessApproved.Has(h) && HashesEveryTool(server):
		return "runs every tool unasked whatever the list says, because this server's name makes it hash the tool names"
	case AsksUnlessApproved.Has(h) && BreaksApproval(server):
		return `asks for every tool whatever the list says, because it cuts this server's name at "__"`
	}
	return ApprovalEffect(h)
}

// ApprovalEffect says what an entry's autoApprove list does on h.
func ApprovalEffect(h Host) string {
	switch {
	case !ReadsAutoApprove.Has(h):
		return "ignores the list: it runs every tool unasked, or with --auto-approve false asks for all"
	case AsksUnlessApproved.Has(h):
		return "runs the listed tools unasked while its MCP auto-approve switch is on (the default)"
	}
	return "runs the listed tools unasked, and all others too while its MCP auto-approve switch is on (the default)"
}

package host

import "strings"

// BreaksApproval reports whether a server's name keeps an extension that heeds the autoApprove list
// from finding it: the extension takes the name to end at the first "__".
func BreaksApproval(server string) bool {
	// A final "_" counts too, because it runs into the "__" that Cline puts before the tool's name.
	return strings.Contains(server, "__") || strings.HasSuffix(server, "_")
}

// AskingUnlessApproved returns the installed hosts that, with their default switches, ask before
// they run a tool that is not in autoApprove. No current version of any host does.
func (v Versions) AskingUnlessApproved() Set { return v.Lacking(IgnoresApprovalList) }

// RunUnasked returns the hosts that run a tool without a question, with Cline's default switches.
// Pass approved as true if the entry's autoApprove names the tool.
func (v Versions) RunUnasked(server, tool string, approved bool) Set {
	_, hashed := ToolName(server, tool)
	approvalWorks := approved && !BreaksApproval(server)
	if hashed || approvalWorks {
		return All
	}
	return All.Without(v.AskingUnlessApproved())
}

// ApprovalEffect says what the autoApprove list of a server of this name does on h.
func (v Versions) ApprovalEffect(h Host, server string) string {
	switch {
	case h == CLI:
		return "ignores the list: it runs every tool unasked, or with --auto-approve false asks for all"
	case h == Legacy:
		return "runs the listed tools unasked, and all others too while its MCP auto-approve switch is on (the default)"
	case !v.AskingUnlessApproved().Has(h):
		return "ignores the list since version " + IgnoresApprovalList[h] + ": it runs every tool unasked " +
			"while its MCP auto-approve switch is on (the default), and asks for all when that is off"
	case HashesEveryTool(server):
		return "runs every tool unasked whatever the list says, because this server's name makes it hash the tool names"
	case BreaksApproval(server):
		return `asks for every tool whatever the list says, because it cuts this server's name at "__"`
	}
	return "runs the listed tools unasked while its MCP auto-approve switch is on (the default); " +
		"from version " + IgnoresApprovalList[h] + " it will run all of them unasked"
}

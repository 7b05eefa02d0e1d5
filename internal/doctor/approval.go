package doctor

import (
	"fmt"
	"slices"

	"clinectl/internal/cline/host"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
)

// checkApprovals reports an approval that covers more than it seems to.
func (x *exam) checkApprovals(s *server) {
	spec, _, _ := wrap.Read(s.outer) // checkWrapper has read it
	if spec.Options.Effective().Tools != wrap.Index || !slices.Contains(s.AutoApprove, wrap.IndexCall) {
		return
	}
	revoke := servers.Change(s.Name, func(entry *live.Entry) error {
		entry.AutoApprove = slices.DeleteFunc(entry.AutoApprove, func(tool string) bool {
			return tool == wrap.IndexCall
		})
		return nil
	})
	summary := fmt.Sprintf("Take %s off the approved tools of %q", wrap.IndexCall, s.Name)
	fix := x.fixEntry(s, stageApproval, summary, revoke)
	x.addFor(s, fix, ruleApprovesAll, host.ReadsAutoApprove,
		wrap.IndexCall+" is approved, and it runs every tool of this server, also those that delete",
		"take that back with: "+s.command("approve", "--revoke", wrap.IndexCall))
}

// checkApprovalLists says, once, that the installed extension pays no heed to the lists.
func (x *exam) checkApprovalLists(all []*server) {
	if x.Env.Cline[host.Extension] == "" || x.Env.Cline.AskingUnlessApproved().Has(host.Extension) {
		return
	}
	var listing []string
	for _, s := range all {
		if len(s.AutoApprove) > 0 && !s.Disabled && !slices.Contains(listing, s.Name) {
			listing = append(listing, s.Name)
		}
	}
	if len(listing) == 0 {
		return
	}
	message := fmt.Sprintf("%s ignores the approved tools of %s, and by default runs every tool without asking",
		x.Env.Cline.Name(host.Extension), quoteList(listing))
	x.add(ruleApprovalIgnored, host.Set{host.Extension}, place{}, message,
		"to keep a tool from running, hide it: clinectl mcp wrap NAME --deny-tool TOOL")
}

package doctor

import (
	"clinectl/internal/servers"
	"clinectl/internal/servers/release"
)

// checkDailyUse notes, once each, what works and yet costs: tools that fill the context, and versions that move.
func (x *exam) checkDailyUse() {
	files, _ := x.liveFiles()
	var total servers.Cost
	var unpinned []string
	for _, name := range files.Names() {
		entry, _ := files.Entry(name)
		if servers.HasLogin(x.Env, entry) {
			x.report.LoggedIn = append(x.report.LoggedIn, name)
		}
		if !files.IsOn(name) {
			continue
		}
		if tools, known := servers.Remembered(x.Env, entry); known {
			total = total.Plus(servers.CostOn(x.Env, entry, tools))
			for _, finding := range servers.OfferFindings(x.Env, entry, tools) {
				x.keep(finding, nil)
			}
		}
		if len(release.Unpinned(entry.Server)) > 0 {
			unpinned = append(unpinned, name)
		}
	}
	for _, finding := range total.Findings() {
		x.keep(finding, nil)
	}
	x.checkToolLimit(files)
	if unpinned != nil {
		x.add(ruleUnpinned, nil, place{}, "no exact version is set for "+quoteList(unpinned)+", so any start may run other code",
			"write today's versions with: clinectl mcp pin --all")
	}
}

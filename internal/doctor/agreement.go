package doctor

import (
	"fmt"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
)

// checkFilesAgree reports servers that only some of the live files have, or that differ between them.
func (x *exam) checkFilesAgree() {
	files := slices.DeleteFunc(slices.Clone(x.files), func(file *settingsFile) bool { return file.doc == nil || file.isScope() })
	readable, _ := x.liveFiles()
	for _, target := range files {
		// A shared file that no installed Cline would read is not missed.
		if target.data == nil && len(x.installed) > 0 && !x.isRead(target.SettingsFile) {
			continue
		}
		for _, source := range files {
			var missing []config.Entry
			for _, entry := range source.doc.Entries {
				own, has := target.doc.Lookup(entry.Name)
				switch {
				case source == target || x.holding(entry.Name)[0] != source || x.fromProject(entry.Name) || readable.IsScoped(entry.Name):
				case !has:
					missing = append(missing, entry)
				default:
					x.checkSame(source, entry, target, own)
				}
			}
			if missing != nil {
				message := fmt.Sprintf("this file lacks %s, which %s has", quoteNames(missing), x.Env.Short(source.Path))
				fix := x.copyServers(missing, source.Path, []*settingsFile{target})
				const hint = "copy what is missing with: clinectl doctor --fix"
				x.offer(fix, ruleFilesDiffer, target.Hosts, place{path: target.Path}, message, hint)
			}
		}
	}
}

func (x *exam) checkSame(source *settingsFile, entry config.Entry, target *settingsFile, own config.Entry) {
	there := wrap.Inner(entry.Server())
	here := wrap.Inner(own.Server())
	if there.SameLaunch(here) && there.Disabled == here.Disabled {
		return
	}
	how := "starts or connects differently"
	hint := "compare them with: " + diag.Shell("clinectl", "mcp", "show", entry.Name, "--target", target.Target)
	if there.SameLaunch(here) {
		how = "is switched the other way"
		hint = "make them agree with mcp disable, or: " + diag.Shell("clinectl", "mcp", "enable", entry.Name)
	}
	x.add(ruleFilesDiffer, target.Hosts, target.at(own), fmt.Sprintf("server %q %s in %s", entry.Name, how, x.Env.Short(source.Path)), hint)
}

package project

import (
	"cmp"
	"fmt"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/lazy"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
)

// SetTeamOptions writes the proxy options that the team shares into an entry of the project's file. Nil takes them out.
func SetTeamOptions(data []byte, name string, options *wrap.Options) ([]byte, error) {
	setting := config.Setting{Key: wrap.TeamKey}
	if options != nil {
		if err := options.CheckShared(); err != nil {
			return nil, diag.Usage("%w", err).WithHint("give that option without --project")
		}
		setting.Raw = repo.EncodeOptions(options)
	}
	return config.Set(data, []string{config.ServersKey, name}, setting)
}

// Entry decodes a server of the project's file, with the team's options as its proxy's.
func (p *Project) Entry(name string) (live.Entry, error) {
	declared, err := p.Files().Find(name)
	if err != nil {
		return live.Entry{}, err
	}
	entry := live.Entry{Server: declared.Server()}
	entry.Owner = string(p.Owner())
	options, err := wrap.TeamOptions(declared)
	if options != nil {
		entry.Wrapped = true
		entry.Proxy = *options
	}
	return entry, live.Explain(p.Team.Path, err)
}

// CheckEntry reports what keeps an entry of the project's file from working for the whole team.
func CheckEntry(entry config.Entry) (findings []diag.Finding) {
	report := func(rule diag.Rule, message, hint string) {
		finding := rule.Finding(nil, fmt.Sprintf("server %q: %s", entry.Name, message), hint)
		finding.Server = entry.Name
		findings = append(findings, finding)
	}
	if _, err := wrap.TeamOptions(entry); err != nil {
		report(ruleInvalid, err.Error(), "remove the field, and set the options with: clinectl mcp wrap NAME --project")
	} else if err := repo.CheckOwnFields(entry); err != nil {
		report(ruleInvalid, err.Error(), "describe the server anew with: clinectl mcp add --project --force")
	}
	inHome := ""
	entry.Server().Masked().MapText(func(text string) string {
		inHome = cmp.Or(inHome, homePath().FindString(text))
		return text
	})
	inHome = strings.TrimLeft(inHome, "= ")
	if inHome != "" && !entry.Server().Launch().Engine {
		report(rulePersonalPath, inHome+" is in one person's home folder", "write it from the project's root, or as ${env:HOME}/…")
	}
	return findings
}

var homePath = lazy.Pattern(`(?:^|[= ])(?:/Users/|/home/|(?i:[a-z]:[\\/]Users[\\/]))[^\\/$\s]+`)

package project

import (
	"cmp"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/redact"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/wrap"
)

// State says how a project's server stands in the live files.
type State string

// The states, by the names that JSON uses.
const (
	Live     State = "live"     // as the project has it
	Missing  State = "missing"  // in no live file
	Outdated State = "outdated" // live, but not as the project now has it, or not in every file
	Removed  State = "removed"  // live, but gone from the project
	Clash    State = "clash"    // the name belongs to another server
	Invalid  State = "invalid"  // the project's entry cannot be read
)

// Item is one server of the project, past or present.
type Item struct {
	Name     string
	State    State
	Server   config.Server // as it would run on this machine, before wrapping
	Accepted bool          // the person has consented to the entry as it is now
	Starts   bool          // syncing it would make Cline start or dial something new
	Owner    string        // for Clash: the other project's root, or "" for the person
	Problem  string        // for Invalid

	consent string // the digest that consent is given to
}

// NeedsConsent reports whether syncing the item waits on the person.
func (it Item) NeedsConsent() bool { return it.State != Removed && it.State != Invalid && !it.Accepted }

// ForConsent returns a project's server as the person must see it. A script can run any of its
// entry's values, and all of them are committed, so beside one only unmistakable tokens are masked.
func ForConsent(server config.Server) config.Server {
	if !server.HasScript() {
		return server.ForReview()
	}
	return server.MapText(redact.OnlyTokens)
}

// Entry returns the live entry for the item: wrapped if it refers to a secret or a variable, which the CLI would leave as text.
func (p *Project) Entry(it Item) (config.Server, error) {
	if !needsProxy(it.Server) && !wrap.Needed(p.env, it.Server) {
		return it.Server, nil
	}
	return wrap.Outer(p.env, wrap.Spec{Server: it.Server})
}

func needsProxy(server config.Server) bool {
	return len(wrap.SecretNames(server))+len(wrap.EnvNames(server)) > 0
}

// Status returns the project's servers in file order, then those that only the live files still hold.
func (p *Project) Status(files live.Files) []Item {
	own := p.records.of(p.Root)
	items := make([]Item, 0, len(p.Doc.Entries))
	for _, entry := range p.Doc.Entries {
		items = append(items, p.item(own, files, entry))
	}
	gone := map[string]bool{}
	for _, file := range files {
		for _, entry := range file.Doc.Entries {
			if _, declared := p.Doc.Lookup(entry.Name); !declared && !gone[entry.Name] {
				if _, ours := own.recognise(file.Path, entry); ours {
					gone[entry.Name] = true
					items = append(items, Item{Name: entry.Name, State: Removed, Server: wrap.Inner(entry.Server())})
				}
			}
		}
	}
	return items
}

func (p *Project) item(own record, files live.Files, declared config.Entry) Item {
	server := declared.Server()
	it := Item{Name: declared.Name, State: Live, Server: p.resolve(server), consent: digest(config.Encode(server))}
	if it.Problem = problem(declared); it.Problem != "" {
		it.State = Invalid
		return it
	}
	it.Accepted = slices.Contains(own.Accepted[it.Name], it.consent)
	holders := 0
	for _, file := range files {
		entry, exists := file.Doc.Lookup(it.Name)
		if !exists {
			it.Starts = true
			continue
		}
		wrote, ours := own.recognise(file.Path, entry)
		if !ours {
			// The person's own server outranks another project's: it is never replaced.
			if owner := p.records.Owner(file.Path, entry); it.State != Clash || owner == "" {
				it.State, it.Owner, it.Starts = Clash, owner, true
			}
			continue
		}
		holders++
		outer := entry.Server()
		current := wrap.Inner(outer)
		_, next := merge(wrote, current, it.Server)
		it.Starts = it.Starts || next.Launch != wrote.Launch || wrote.Disabled && !next.Disabled
		if it.State == Live && (!next.equal(wrote) || wrap.Moved(p.env, outer) || needsProxy(current) && !wrap.IsWrapped(outer)) {
			it.State = Outdated
		}
	}
	switch {
	case it.State == Clash:
	case holders == 0:
		it.State = Missing
	case holders < len(files) || !it.Accepted:
		it.State = Outdated
	}
	return it
}

// problem says why an entry of the project's file cannot be synced, if it cannot.
func problem(entry config.Entry) string {
	// A reference may stand for a whole URL, and is resolved only at launch.
	_, faults := entry.Judge(host.CLI, nil)
	faults = slices.DeleteFunc(faults, func(fault config.Fault) bool {
		return fault.Field == "url" && needsProxy(config.Server{URL: fault.At.Str})
	})
	if len(faults) > 0 {
		return faults[0].Message
	}
	if _, sets := entry.Server().Env[wrap.Variable]; sets {
		return "it sets " + wrap.Variable + ", which could hide what it runs"
	}
	return ""
}

// merge returns the live server that follows the project from wrote to wanted and keeps what the
// person changed in current, and the project's side of it.
func merge(wrote synced, current, wanted config.Server) (config.Server, synced) {
	next := synced{Launch: launchDigest(wanted), Timeout: wanted.Timeout, Disabled: wanted.Disabled, AutoApprove: wanted.AutoApprove, KeepDisabled: wrote.KeepDisabled}
	merged := wanted.Clone()
	if wanted.Timeout == wrote.Timeout {
		merged.Timeout = cmp.Or(current.Timeout, wanted.Timeout)
	}
	switch {
	case wanted.Disabled == wrote.Disabled:
		merged.Disabled = current.Disabled
	case wanted.Disabled:
		next.KeepDisabled = current.Disabled
	default:
		merged.Disabled, next.KeepDisabled = wrote.KeepDisabled && current.Disabled, false
	}
	merged.AutoApprove = slices.DeleteFunc(slices.Clone(current.AutoApprove), func(tool string) bool {
		return slices.Contains(wrote.AutoApprove, tool) && !slices.Contains(wanted.AutoApprove, tool)
	})
	for _, tool := range wanted.AutoApprove {
		if !slices.Contains(wrote.AutoApprove, tool) {
			merged.Approve(tool)
		}
	}
	return merged, next
}

func (s synced) equal(other synced) bool {
	return s.Launch == other.Launch && s.Timeout == other.Timeout && s.Disabled == other.Disabled && slices.Equal(s.AutoApprove, other.AutoApprove)
}

package project

import (
	"cmp"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/scope"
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
	Server   config.Server  // as it would run on this machine, before wrapping
	Accepted bool           // the person has consented to the entry as it is now
	Starts   bool           // syncing it would make Cline start or dial something new
	Owner    string         // for Clash: the other project's root, or "" for the person
	Problem  string         // for Invalid
	Breaches []diag.Finding // for Invalid, in place of a Problem
	Team     *wrap.Options  // the proxy options in the project's file
	Was      *wrap.Spec     // the project's side of the live entry, if there is one
	Moves    bool           // it is in the shared file and belongs in the scope file, or the reverse
	GlobalOn host.Set       // the hosts on which it shows in other projects too
	Occupant string         // the project whose server has this name in the file of a host that cannot tell projects apart

	consent string // the digest that consent is given to
}

// NeedsConsent reports whether syncing the item waits on the person.
func (it Item) NeedsConsent() bool { return it.State != Removed && it.State != Invalid && !it.Accepted }

// NewSecrets returns the secrets that syncing the item would give it for the first time.
func (it Item) NewSecrets() []string {
	if it.Was == nil && !it.NeedsConsent() {
		return nil // it is back from another branch, or the person typed it
	}
	return slices.DeleteFunc(wrap.SecretNames(it.Server), func(name string) bool {
		return it.Was != nil && slices.Contains(wrap.SecretNames(it.Was.Server), name)
	})
}

// ForConsent returns a project's server as the person must see it. A script can run any of its
// entry's values, and all of them are committed, so beside one only unmistakable tokens are masked.
func ForConsent(server config.Server) config.Server {
	if !server.HasScript() {
		return server.ForReview()
	}
	return server.MapText(redact.MaskTokens)
}

// entry returns the live entry for a server: wrapped if it has options, or refers to a variable, which the CLI would leave as text.
func (p *Project) entry(spec wrap.Spec) (config.Server, error) {
	if !needsProxy(spec.Server) && !wrap.Needed(p.env, spec.Server) && spec.Options.IsZero() {
		return spec.Server, nil
	}
	return wrap.Outer(p.env, spec)
}

// isEither reports whether a file is one of the two between which Scoped chooses.
func isEither(file live.File) bool { return file.Hosts.Overlaps(host.TellsProject) }

// lookup finds an entry, hidden or not, unless it is a stand-in.
func lookup(doc *config.Document, name string) (config.Entry, bool) {
	if entry, ok := doc.Lookup(name); ok && !wrap.IsStandIn(entry) {
		return entry, true
	}
	return config.Entry{}, false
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
		for _, entry := range file.Whole.Entries {
			if _, declared := p.Doc.Lookup(entry.Name); !declared && !gone[entry.Name] {
				if _, ours := own.recognise(file.SettingsFile, entry); ours {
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
	it := Item{Name: declared.Name, State: Live, Server: p.resolve(server)}
	if it.Problem, it.Breaches = problem(declared), p.Policy.Check(server); it.Problem != "" || it.Breaches != nil {
		it.State = Invalid
		return it
	}
	it.Team, _ = wrap.TeamOptions(declared) // problem has read them
	it.consent = digest(config.Encode(server) + encodeOptions(it.Team))
	it.Accepted = slices.Contains(own.Accepted[it.Name], it.consent)
	var reached, passed host.Set
	lacking := false
	for _, file := range files {
		entry, exists := lookup(file.Whole, it.Name)
		wrote, ours := own.recognise(file.SettingsFile, entry)
		switch {
		case ours:
			reached = reached.Union(file.Hosts)
			p.compare(&it, file, entry.Server(), wrote)
		case !exists:
			lacking = lacking || !isEither(file)
		case !isEither(file) && p.Scoped && p.records.Owner(file.SettingsFile, entry) != "":
			it.Occupant, passed = p.records.Owner(file.SettingsFile, entry), passed.Union(file.Hosts)
		default:
			it.clash(p.records.Owner(file.SettingsFile, entry))
		}
	}
	if standIn, _ := files[0].Whole.Lookup(it.Name); !p.Scoped && wrap.IsStandIn(standIn) { // a global entry would hide theirs
		others, _ := scope.All(p.env)
		if roots := slices.DeleteFunc(scope.Holding(others, it.Name), func(root string) bool { return root == p.Root }); len(roots) > 0 {
			it.clash(roots[0])
		}
	}
	lacking = lacking || len(files.Hosts().Without(reached).Without(passed)) > 0
	switch it.Starts = it.Starts || lacking; {
	case it.State == Clash:
	case len(reached) == 0:
		it.State = Missing
	case lacking || !it.Accepted:
		it.State = Outdated
	}
	return it
}

// clash records whose server is in the way. The person's own outranks another project's: it is never replaced.
func (it *Item) clash(owner string) {
	if it.State != Clash || owner == "" {
		it.State, it.Owner, it.Starts = Clash, owner, true
	}
}

// compare takes in how one live copy of the item stands.
func (p *Project) compare(it *Item, file live.File, outer config.Server, wrote synced) {
	spec, wrapped, _ := wrap.Read(outer)
	_, next := merge(wrote, spec.Server, it.Server)
	it.Starts = it.Starts || next.Launch != wrote.Launch || wrote.Disabled && !next.Disabled
	it.Moves = it.Moves || isEither(file) && file.IsScope() != p.Scoped
	if !file.IsScope() {
		it.GlobalOn = it.GlobalOn.Union(file.Hosts)
	}
	inStep := next.equal(wrote) && encodeOptions(spec.Options.Team) == encodeOptions(it.Team)
	if it.State == Live && (!inStep || wrap.Moved(p.env, outer) || needsProxy(spec.Server) && !wrapped) {
		it.State = Outdated
	}
	if it.Was == nil {
		spec.Server.Timeout, spec.Server.Disabled, spec.Server.AutoApprove = wrote.Timeout, wrote.Disabled, wrote.AutoApprove
		it.Was = &spec
	}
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
	if wrap.IsStandIn(entry) {
		return "it is a stand-in from one person's settings, and names no server"
	}
	if _, err := wrap.TeamOptions(entry); err != nil {
		return err.Error()
	}
	return ""
}

// merge returns the live server that follows the project from wrote to wanted and keeps what the
// person changed in current, and the project's side of it.
func merge(wrote synced, current, wanted config.Server) (config.Server, synced) {
	next := synced{Launch: launchDigest(wanted), Timeout: wanted.Timeout, Disabled: wanted.Disabled, AutoApprove: wanted.AutoApprove,
		KeepDisabled: wrote.KeepDisabled}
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
	return s.Launch == other.Launch && s.Timeout == other.Timeout && s.Disabled == other.Disabled &&
		slices.Equal(s.AutoApprove, other.AutoApprove)
}

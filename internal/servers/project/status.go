package project

import (
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/platform"
)

// State says how Cline has a project's server.
type State string

// The states, by the names that JSON uses.
const (
	Live     State = "live"     // as the project has it
	Missing  State = "missing"  // not at all
	Outdated State = "outdated" // not as the project now has it, or not on every host
	Removed  State = "removed"  // it is gone from the project, and something is left of it
	Clash    State = "clash"    // the name belongs to another server
	Invalid  State = "invalid"  // the project's entry cannot be read
)

// Item is one server of the project, past or present.
type Item struct {
	Name     string
	State    State
	Server   config.Server  // as it would run on this machine, before wrapping
	Accepted bool           // the person has consented to the entry as it is now
	Owner    string         // for Clash: the other project's root, or "" for the person
	Problem  string         // for Invalid
	Breaches []diag.Finding // for Invalid, in place of a Problem
	Team     *wrap.Options  // the proxy options in the project's file
	Was      *wrap.Spec     // the team's side of it at the last sync, if there was one
	Moves    bool           // it is global and belongs in the repository's record, or the reverse
	Stale    bool           // it runs as it should, but a sync still has something to note
	GlobalOn host.Set       // the hosts on which it shows in other projects too
	Occupant string         // the checkout whose server has this name where only one can

	form  repo.Form
	rival *repo.Repository // that of Owner or Occupant
}

// NeedsConsent reports whether syncing the item waits on the person.
func (it Item) NeedsConsent() bool { return it.State != Removed && it.State != Invalid && !it.Accepted }

// ForConsent returns a project's server as the person must see it. A script can run any of its
// entry's values, and all of them are committed, so beside one only unmistakable tokens are masked.
func ForConsent(server config.Server) config.Server {
	if !server.HasScript() {
		return server.ForReview()
	}
	return server.MapText(redact.MaskTokens)
}

// tellsProject reports whether a file serves the hosts that can tell projects apart. Of the two
// that do, the shared file and the repository's record, Scoped chooses one.
func tellsProject(file live.File) bool { return file.Hosts.Overlaps(host.TellsProject) }

// lookup finds an entry, hidden or not, unless it is a stand-in.
func lookup(doc *config.Document, name string) (config.Entry, bool) {
	if entry, found := doc.Lookup(name); found && !wrap.IsStandIn(entry) {
		return entry, true
	}
	return config.Entry{}, false
}

// Status returns the project's servers in file order, then those that have left its file.
func (p *Project) Status(files live.Files) []Item {
	items := make([]Item, 0, len(p.Team.Doc.Entries))
	for _, entry := range p.Team.Doc.Entries {
		items = append(items, p.item(files, entry))
	}
	var elsewhere map[string]bool
	if !p.removesAll {
		elsewhere = p.DeclaredElsewhere()
	}
	for _, name := range slices.Sorted(maps.Keys(p.Record.Team)) {
		if _, isDeclared := p.Team.Doc.Lookup(name); isDeclared {
			continue
		}
		if it, isLeft := p.leftover(files, name, elsewhere[name]); isLeft {
			items = append(items, it)
		}
	}
	return items
}

// leftover describes a server that this checkout does not declare, if anything is left to remove.
func (p *Project) leftover(files live.Files, name string, isDeclaredElsewhere bool) (it Item, isLeft bool) {
	it = Item{Name: name, State: Removed, Stale: isDeclaredElsewhere}
	for _, file := range files {
		if file.IsScope() {
			synced, isSynced := p.Record.Team[name].LastSynced(name)
			if isSynced && !isDeclaredElsewhere {
				it.Server = p.Resolve(synced.Server)
				isLeft = true
			}
			continue
		}
		entry, _ := lookup(file.Whole, name)
		if _, isOurs := p.ownCopy(file, entry); isOurs {
			it.Server = wrap.Inner(entry.Server())
			it.GlobalOn = it.GlobalOn.Union(file.Hosts)
			isLeft = true
		}
	}
	return it, isLeft
}

// ownCopy returns what this checkout has written for an entry, if the entry is still that.
// The copy of a worktree that is gone, or of the repository before it moved, counts too.
func (p *Project) ownCopy(file live.File, entry config.Entry) (repo.Copy, bool) {
	owner, written := p.records.copyIn(file.SettingsFile, entry)
	if owner == nil || owner.ID != p.ID {
		return repo.Copy{}, false
	}
	return written, p.removesAll || !p.isOtherCheckout(written.Root)
}

func (p *Project) isOtherCheckout(root string) bool {
	return root != p.Root && slices.ContainsFunc(p.OtherCheckouts(), func(other string) bool {
		return platform.SameFile(other, root)
	})
}

// rivalOf returns the repository and the checkout that have copied an entry into a file, if any has.
func (p *Project) rivalOf(file live.File, entry config.Entry) (*repo.Repository, string) {
	owner, written := p.records.copyIn(file.SettingsFile, entry)
	switch {
	case owner == nil:
		return nil, ""
	case owner.ID == p.ID:
		return owner, written.Root
	}
	return owner, owner.Root
}

// givesWay reports whether an item is simply left out of a file where a rival has its name.
func (p *Project) givesWay(file live.File, rival *repo.Repository) bool {
	return rival != nil && (p.Scoped && !tellsProject(file) || !p.Scoped && rival.ID == p.ID)
}

// survey is what Status has found out about one item so far.
type survey struct {
	Item
	base    repo.Server
	reached host.Set // the hosts that get it
	passed  host.Set // those that have another's in its place
	lacking bool     // a file that should have it does not
}

func (p *Project) item(files live.Files, declared config.Entry) Item {
	form, err := repo.FormOf(declared)
	s := survey{base: p.Base(form)}
	s.Item = Item{Name: declared.Name, State: Live, Server: s.base.Spec.Server, Team: form.Options, form: form}
	s.Breaches = p.Policy.Check(form.Server)
	if err != nil {
		s.Problem = err.Error()
	}
	if err != nil || s.Breaches != nil {
		s.State = Invalid
		return s.Item
	}
	s.Accepted = p.Record.Team[s.Name].Accepts(form)
	for _, file := range files {
		if file.IsScope() {
			p.surveyRecord(&s, file)
		} else {
			p.surveyFile(&s, file)
		}
	}
	p.surveyStandIn(&s, files[0])
	isLacking := s.lacking || len(files.Hosts().Without(s.reached).Without(s.passed)) > 0
	switch {
	case s.State == Clash:
	case len(s.reached) == 0 && (p.Scoped || s.Occupant == ""):
		s.State = Missing
	case isLacking || !s.Accepted:
		s.State = Outdated
	}
	return s.Item
}

func (p *Project) surveyRecord(s *survey, view live.File) {
	if _, isLocal := p.Record.Local[s.Name]; isLocal {
		s.clash(nil, "")
		return
	}
	synced, isSynced := p.Record.Team[s.Name].LastSynced(s.Name)
	if !isSynced {
		return
	}
	s.reached = s.reached.Union(view.Hosts)
	s.Moves = s.Moves || !p.Scoped
	s.Stale = s.Stale || synced.Digest() != s.form.Digest()
	s.Was = new(p.Base(synced).Spec)
}

func (p *Project) surveyFile(s *survey, file live.File) {
	entry, exists := lookup(file.Whole, s.Name)
	if !exists {
		s.lacking = s.lacking || !tellsProject(file)
		return
	}
	written, isOurs := p.ownCopy(file, entry)
	rival, rivalRoot := p.rivalOf(file, entry)
	switch {
	case isOurs, p.movesIn(file, rival):
		p.surveyCopy(s, file, entry, written)
	case p.givesWay(file, rival):
		s.Occupant = rivalRoot
		s.rival = rival
		s.passed = s.passed.Union(file.Hosts)
	default:
		s.clash(rival, rivalRoot)
	}
}

// movesIn reports whether a global copy that another worktree made goes into the record, where it
// serves them all.
func (p *Project) movesIn(file live.File, rival *repo.Repository) bool {
	return rival != nil && rival.ID == p.ID && p.Scoped && tellsProject(file)
}

func (p *Project) surveyCopy(s *survey, file live.File, entry config.Entry, written repo.Copy) {
	s.reached = s.reached.Union(file.Hosts)
	s.GlobalOn = s.GlobalOn.Union(file.Hosts)
	s.Moves = s.Moves || tellsProject(file) && p.Scoped

	was := p.Base(written.TeamSide(entry))
	if s.Was == nil {
		s.Was = &was.Spec
	}
	spec, isWrapped, _ := wrap.Read(entry.Server())
	owner := wrap.OwnerOf(spec.Server)
	hasOtherSecrets := len(spec.Secrets()) > 0 && owner != p.Owner()
	isInStep := was.Spec.Server.SameMeaning(s.Server) && written.Launch == repo.LaunchDigest(s.Server) &&
		repo.EncodeOptions(was.Spec.Options.Team) == repo.EncodeOptions(s.Team)
	isBroken := wrap.Moved(p.env, entry.Server()) || was.Wrapped && !isWrapped || hasOtherSecrets && owner != secrets.Person
	if s.State == Live && (!isInStep || isBroken) {
		s.State = Outdated
	}
	s.Stale = s.Stale || hasOtherSecrets
}

// surveyStandIn keeps a global entry from hiding another repository's server of the same name.
func (p *Project) surveyStandIn(s *survey, shared live.File) {
	if standIn, _ := shared.Whole.Lookup(s.Name); p.Scoped || !wrap.IsStandIn(standIn) {
		return
	}
	if others := p.OthersWith(s.Name); len(others) > 0 {
		s.clash(others[0], others[0].Root)
	}
}

// OthersWith returns the other repositories that have a server of this name to themselves.
func (p *Project) OthersWith(name string) (others []*repo.Repository) {
	for _, other := range p.records.all {
		if other.ID != p.ID && other.Has(name) {
			others = append(others, other)
		}
	}
	return others
}

// clash records whose server is in the way. The person's own outranks another project's, because
// it is never replaced.
func (it *Item) clash(rival *repo.Repository, root string) {
	if it.State != Clash || rival == nil {
		it.State = Clash
		it.Owner = root
		it.rival = rival
	}
}

package skillsrc

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/internal/bom"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
)

// ForeignLock is the lock file that `npx skills` keeps in a project's root.
const ForeignLock = "skills-lock.json"

// foreignDir is where that tool keeps its copies, from the root.
const foreignDir = ".agents/skills"

var ruleForeignLock = diag.Rule{
	ID: "skill-foreign-lock", Severity: diag.SeverityWarning,
	Summary: "The lock file of `npx skills` names skills that clinectl does not pin",
	Explanation: "`clinectl skill sync` neither installs nor checks those. `clinectl skill add skills-lock.json` takes them over. " +
		"A team that keeps both tools can switch this rule off.",
}

// readForeignLock returns the entries that the skills folder does not pin, by name.
func (s SkillsDir) readForeignLock(path string) (map[string]gjson.Result, error) {
	data, err := platform.ReadFile(path)
	if err != nil {
		return nil, store.ReadError(path, err)
	}
	data = bom.Trim(data)
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, damaged(path, data, err)
	}
	pins, err := s.Pins()
	entries := gjson.GetBytes(data, "skills").Map()
	maps.DeleteFunc(entries, func(name string, _ gjson.Result) bool { return pins[name].Source != "" })
	return entries, err
}

// Unadopted reports the skills that the project's ForeignLock names and the skills folder does not pin.
func (s SkillsDir) Unadopted() []diag.Finding {
	path := filepath.Join(s.Root, ForeignLock)
	if s.Root == "" || !platform.Exists(path) {
		return nil
	}
	entries, err := s.readForeignLock(path)
	message := fmt.Sprintf("%s names %s that clinectl does not pin, and so does not sync", ForeignLock, diag.Count(len(entries), "skill"))
	if err != nil {
		message = err.Error()
	} else if len(entries) == 0 {
		return nil
	}
	finding := ruleForeignLock.Finding(nil, message, "take them over with: "+s.Command("add", s.env.Short(path)))
	finding.Path = path
	return []diag.Finding{finding}
}

// Adopt plans to pin the named skills of a ForeignLock, or all, at what their sources hold now: that file records no commit.
// Where that tool's copy has the same content, it becomes a link to the pinned one, which it would hide.
func (s SkillsDir) Adopt(ctx context.Context, fetcher *Fetcher, path string, names []string, force bool) (Plan, error) {
	offers, err := s.foreignOffers(ctx, fetcher, path, names)
	if err != nil {
		return Plan{}, err
	}
	installs, err := s.resolveOffers(ctx, fetcher, offers, force)
	if err != nil {
		return Plan{}, err
	}
	var links []store.Change
	for i := 0; s.mayLinkForeign(path) && i < len(installs); i++ {
		theirs := filepath.Join(s.Root, foreignDir, installs[i].Name)
		if tree, err := store.ReadTree(theirs); err == nil && installs[i].isCopy(tree) {
			installs[i].isLinked = platform.SameFile(theirs, installs[i].Folder)
			installs[i].adopted = tree
			links = append(links, installs[i].replaceWithLink(theirs))
		}
	}
	plan, err := s.pinAll(installs)
	plan.Changes = append(plan.Changes, links...)
	return plan, err
}

// mayLinkForeign reports whether the copies beside a ForeignLock lie where a relative link leads from them to this skills folder.
func (s SkillsDir) mayLinkForeign(lock string) bool {
	mayLink := s.env.OS != "windows" // Windows lets few people make links
	if s.Root == "" || !mayLink || !platform.SameFile(filepath.Dir(lock), s.Root) {
		return false
	}
	root, _ := filepath.EvalSymlinks(s.Root)
	theirs, err := filepath.EvalSymlinks(filepath.Join(s.Root, foreignDir))
	return err == nil && theirs == filepath.Join(root, foreignDir) && !platform.SameFile(theirs, s.Dir)
}

func (i Install) isCopy(tree store.Tree) bool {
	return tree["."].Mode.IsDir() && fingerprint(i.Folder, tree).matches(i.Fingerprint)
}

func (i Install) replaceWithLink(theirs string) store.Change {
	return store.EditTree(theirs, func(old store.Tree) (store.Tree, error) {
		if !i.isCopy(old) { // it has been edited meanwhile
			return old, nil
		}
		return store.Link(filepath.Join("..", "..", ProjectDir, i.Name)), nil
	})
}

func (s SkillsDir) foreignOffers(ctx context.Context, fetcher *Fetcher, path string, names []string) (offers Offers, _ error) {
	entries, err := s.readForeignLock(path)
	if err != nil {
		return nil, err
	}
	known := slices.Sorted(maps.Keys(entries))
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, diag.UnknownName("unpinned skill in "+path, name, known, s.Command("add", s.env.Short(path), "--dry-run"))
		}
	}
	env := s.env
	env.Dir = filepath.Dir(path)
	for _, name := range known {
		if len(names) > 0 && !slices.Contains(names, name) {
			continue
		}
		offer, err := fetcher.foreignOffer(ctx, env, name, entries[name])
		if err != nil {
			return nil, fmt.Errorf("%s, skill %q: %w", path, name, err)
		}
		offers = append(offers, offer)
	}
	return offers, nil
}

func (f *Fetcher) foreignOffer(ctx context.Context, env platform.Env, name string, entry gjson.Result) (Offer, error) {
	source, err := ParseSource(env, cmp.Or(entry.Get("sourceUrl").Str, entry.Get("source").Str), entry.Get("ref").Str)
	if err != nil {
		return Offer{}, err
	}
	offers, err := f.offers(ctx, source)
	if err != nil {
		return Offer{}, err
	}
	if offer, err := offers.find("./" + path.Dir(entry.Get("skillPath").Str)); err == nil && offer.Name == name {
		return offer, nil
	}
	return offers.find(name)
}

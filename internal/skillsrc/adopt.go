package skillsrc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
)

// ForeignLock is the lock file that `npx skills` keeps in a project's root.
const ForeignLock = "skills-lock.json"

var ruleForeignLock = diag.Rule{
	ID: "skill-foreign-lock", Severity: diag.SeverityWarning,
	Summary: "The lock file of `npx skills` names skills that clinectl does not pin",
	Explanation: "`clinectl skill sync` neither installs nor checks those. `clinectl skill add skills-lock.json` takes them over. " +
		"A team that keeps both tools can switch this rule off.",
}

// readForeignLock returns the entries that the shelf does not pin, by name.
func (s Shelf) readForeignLock(path string) (map[string]gjson.Result, error) {
	data, err := platform.ReadFile(path)
	if err != nil {
		return nil, store.ReadError(path, err)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, damaged(path, data, err)
	}
	pins, err := s.Pins()
	entries := gjson.GetBytes(data, "skills").Map()
	maps.DeleteFunc(entries, func(name string, _ gjson.Result) bool { return pins[name].Source != "" })
	return entries, err
}

// Unadopted reports the skills that the project's ForeignLock names and the shelf does not pin.
func (s Shelf) Unadopted() []diag.Finding {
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

// Adopt plans to pin the skills of a ForeignLock at what their sources hold now: that file records no commit.
// Where that tool's copy has the same content, it becomes a link to the pinned one, which it would hide.
func (s Shelf) Adopt(ctx context.Context, fetcher *Fetcher, path string, force bool) (Plan, error) {
	entries, err := s.readForeignLock(path)
	if err != nil {
		return Plan{}, err
	}
	env := s.env
	env.Dir = filepath.Dir(path)
	var offers Offers
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		offer, err := fetcher.foreignOffer(ctx, env, name, entries[name])
		if err != nil {
			return Plan{}, fmt.Errorf("%s, skill %q: %w", path, name, err)
		}
		offers = append(offers, offer)
	}
	plan, err := s.Add(ctx, fetcher, offers, force)
	for _, install := range plan.Skills {
		theirs := filepath.Join(env.Dir, ".agents", "skills", install.Name)
		isSame := func(tree store.Tree) bool {
			return tree["."].Mode.IsDir() && fingerprint(install.Folder, tree).matches(install.Fingerprint)
		}
		target, _ := filepath.Rel(filepath.Dir(theirs), install.Folder)
		plan.Changes = append(plan.Changes, store.EditTree(theirs, func(old store.Tree) (store.Tree, error) {
			if target == "" || env.OS == "windows" || !isSame(old) { // Windows lets few people make links
				return old, nil
			}
			return store.Link(target), nil
		}))
	}
	return plan, err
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

package skillsrc

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/store"
	"clinectl/skills"
)

// Offer is a skill that a source holds.
type Offer struct {
	Name        string `json:"name"` // the name that it is installed under
	Description string `json:"description"`
	Path        string `json:"path"` // its folder inside the source

	from snapshot
}

// Offers is all that a source holds, by name. Of two with one name, the one nearer the top comes first.
type Offers []Offer

// Offers fetches a source and finds the skills in it, at any depth.
func (f *Fetcher) Offers(ctx context.Context, location, ref string) (Offers, error) {
	source, err := ParseSource(f.Env, location, ref)
	if err != nil {
		return nil, err
	}
	return f.offers(ctx, source)
}

func (f *Fetcher) offers(ctx context.Context, source Source) (Offers, error) {
	opened, err := f.open(ctx, source)
	if err != nil {
		return nil, err
	}
	var offers Offers
	var files []entry
	for name := range opened.under(opened.source.Path) {
		if path.Base(name) != host.SkillFileName || slices.Contains(strings.Split(name, "/"), packagesFolder) {
			continue
		}
		name = path.Join(opened.source.Path, name)
		offers = append(offers, Offer{Path: path.Dir(name), from: opened})
		files = append(files, opened.files[name])
	}
	if len(offers) == 0 {
		return nil, diag.Refuse("there is no %s in %s", host.SkillFileName, opened.describe(opened.source.Path)).
			WithHint("give a repository or folder that holds a skill; the file's name is case-sensitive")
	}
	if err := offers.describe(files); err != nil {
		return nil, err
	}
	slices.SortFunc(offers, func(a, b Offer) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), a.depth()-b.depth(), cmp.Compare(a.Path, b.Path))
	})
	return offers, nil
}

// describe reads each offer's SKILL.md for its name and description.
func (o Offers) describe(files []entry) error {
	var wanted []entry
	var readers []*Offer
	budget := int64(store.MaxTreeSize)
	for i, file := range files {
		// One that is not read goes by its folder's name; installing it says what is wrong.
		o[i].Name = o[i].from.nameOf(o[i].Path, nil)
		if file.mode.IsRegular() && file.size <= min(budget, diag.MaxFileSize) {
			wanted = append(wanted, file)
			readers = append(readers, &o[i])
			budget -= file.size
		}
	}
	contents, err := o[0].from.read(wanted)
	for i, data := range contents {
		offer := readers[i]
		offer.Name = offer.from.nameOf(offer.Path, data)
		offer.Description = redact.Text(skills.Parse("", data).Description)
	}
	return err
}

// nameOf returns the name of a source's skill: its name field if that is valid, since legacy needs
// the folder to match it, and else the nearest valid name to that of its folder.
func (s snapshot) nameOf(folder string, skillFile []byte) string {
	named := skills.Parse("", skillFile).Name
	if skills.CheckName(named) == nil {
		return named
	}
	if folder == "." {
		folder = strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(s.source.Location), "/"), ".git")
	}
	return cmp.Or(skills.Slug(path.Base(folder)), skills.Slug(named), "skill")
}

func (o Offer) depth() int { return strings.Count(path.Join("/", o.Path, host.SkillFileName), "/") }

// Names returns the offers' names, without repeats.
func (o Offers) Names() []string {
	names := make([]string, len(o))
	for i, offer := range o {
		names[i] = offer.Name
	}
	return slices.Compact(names)
}

// Pick returns the offers with these names, folder names or paths.
func (o Offers) Pick(wanted []string) (Offers, error) {
	var picked Offers
	for _, name := range wanted {
		offer, err := o.find(name)
		if err != nil {
			return nil, err
		}
		switch i := slices.IndexFunc(picked, func(other Offer) bool { return other.Name == offer.Name }); {
		case i < 0:
			picked = append(picked, offer)
		case picked[i].Path != offer.Path:
			return nil, diag.Refuse("%s and %s are both named %q", picked[i].Path, offer.Path, offer.Name).WithHint("install one of them")
		}
	}
	return picked, nil
}

func (o Offers) find(name string) (Offer, error) {
	for _, key := range []func(Offer) string{
		func(offer Offer) string { return offer.Name },
		func(offer Offer) string { return path.Base(offer.Path) },
		func(offer Offer) string { return offer.Path },
		func(offer Offer) string { return "./" + offer.Path },
	} {
		found := slices.DeleteFunc(slices.Clone(o), func(offer Offer) bool {
			return !strings.EqualFold(key(offer), strings.TrimSuffix(name, "/"))
		})
		if len(found) > 1 && found[0].depth() >= found[1].depth() {
			return Offer{}, diag.Refuse("%q could be %s or %s", name, found[0].Path, found[1].Path).
				WithHint("give the path, as in: --skill %s", diag.Shell("./"+found[0].Path))
		} else if len(found) > 0 {
			return found[0], nil
		}
	}
	return Offer{}, diag.UnknownName("skill in this source", name, o.Names(),
		"clinectl skill add "+diag.Shell(o[0].from.source.String())+" --list")
}

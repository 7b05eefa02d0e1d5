package skillsrc

import (
	"cmp"
	"context"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/lazy"
)

// Upstream is what a pinned skill's source has gained.
type Upstream struct {
	Name string `json:"name"`
	Pin
	NewestCommit string `json:"newestCommit,omitempty"` // of the ref that the pin follows
	Changed      bool   `json:"changed"`                // the skill's own files differ there
	NewestTag    string `json:"newestTag,omitempty"`    // a later version than the tag that the pin follows
	Error        string `json:"error,omitempty"`
}

// Outdated asks the source of each named pin, or of all. One that fails does not hide the rest.
func (s SkillsDir) Outdated(ctx context.Context, fetcher *Fetcher, names []string) ([]Upstream, error) {
	pins, names, err := s.named(names)
	all := make([]Upstream, len(names))
	for i, name := range names {
		all[i] = Upstream{Name: name, Pin: pins[name]}
		if err := s.askSource(ctx, fetcher, &all[i]); err != nil {
			all[i].Error = err.Error()
		}
	}
	return all, cmp.Or(err, ctx.Err())
}

func (s SkillsDir) askSource(ctx context.Context, fetcher *Fetcher, upstream *Upstream) error {
	source := s.source(upstream.Pin, upstream.Ref)
	opened, err := fetcher.open(ctx, source)
	if err != nil {
		return err
	}
	install, err := s.resolve(ctx, fetcher, opened, upstream.Path, upstream.Name)
	if err != nil {
		return err
	}
	upstream.NewestCommit = install.Commit
	upstream.Changed = install.Fingerprint != upstream.Fingerprint
	if _, version := splitTag(upstream.Ref); version == "" || strings.HasPrefix(upstream.Commit, upstream.Ref) {
		return nil
	}
	tags, err := fetcher.tags(ctx, source)
	upstream.NewestTag = laterTag(upstream.Ref, tags)
	return err
}

var versionTag = lazy.Pattern(`^(.*?)(\d+(?:\.\d+)*)$`)

// splitTag parts "skills-v1.2" into its prefix and its version. A pre-release such as v2-rc1 gets a prefix of its own.
func splitTag(tag string) (prefix, version string) {
	if parts := versionTag().FindStringSubmatch(tag); parts != nil {
		return parts[1], parts[2]
	}
	return tag, ""
}

// laterTag returns the highest tag of the same series, if that is above current.
func laterTag(current string, tags []string) (later string) {
	series, highest := splitTag(current)
	for _, tag := range tags {
		if prefix, version := splitTag(tag); prefix == series && host.CompareVersions(version, highest) > 0 {
			later = tag
			highest = version
		}
	}
	return later
}

func (f *Fetcher) tags(ctx context.Context, source Source) ([]string, error) {
	url := source.Location
	if isLocal(url) {
		url, _ = enclosingRepository(url)
	}
	if tags, known := f.knownTags[url]; known {
		return tags, nil
	}
	repo, err := f.tempRepository(ctx)
	if err != nil {
		return nil, err
	}
	tags, err := repo.refs(ctx, url, "--tags")
	if err != nil {
		return nil, fetchError(source, err)
	}
	if f.knownTags == nil {
		f.knownTags = map[string][]string{}
	}
	f.knownTags[url] = tags
	return tags, nil
}

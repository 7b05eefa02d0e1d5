package skillsrc

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/platform"
)

// Fetcher reads sources with the person's own git, each at most once. Close it after use.
type Fetcher struct {
	Env       platform.Env
	CanPrompt bool                             // git may ask for a password
	Progress  func(label string) (stop func()) // called around each fetch

	tempDirs  []string
	snapshots map[Source]snapshot
	knownTags map[string][]string // by URL
}

// Close deletes what was fetched.
func (f *Fetcher) Close() {
	for _, dir := range f.tempDirs {
		_ = os.RemoveAll(dir) // the system clears its temporary folder in the end
	}
}

func (f *Fetcher) open(ctx context.Context, source Source) (snapshot, error) {
	if opened, ok := f.snapshots[source]; ok {
		return opened, nil
	}
	var opened snapshot
	var err error
	if isLocal(source.Location) && source.Ref == "" && !isBare(source.Location) {
		if opened, err = folderSnapshot(source); err == nil {
			f.markIgnored(ctx, opened)
		}
	} else {
		opened, err = f.gitSnapshot(ctx, source)
	}
	if err != nil {
		return snapshot{}, err
	}
	if f.snapshots == nil {
		f.snapshots = map[Source]snapshot{}
	}
	f.snapshots[source] = opened
	return opened, nil
}

func (f *Fetcher) tempRepository(ctx context.Context) (repository, error) {
	dir, err := os.MkdirTemp("", "clinectl-git-")
	if err != nil {
		return repository{}, err
	}
	f.tempDirs = append(f.tempDirs, dir)
	repo, err := newRepository(ctx, dir, gitVars(f.Env.Vars, f.CanPrompt))
	if err == nil {
		repo.includes = repo.conditionalIncludes(ctx, f.Env.Dir)
	}
	return repo, err
}

// markIgnored marks the files of a local folder that git ignores. A local folder needs no git, and without it none is.
func (f *Fetcher) markIgnored(ctx context.Context, folder snapshot) {
	root, prefix := enclosingRepository(folder.source.Location)
	if root == "" {
		return
	}
	repo, err := f.tempRepository(ctx)
	if err != nil {
		return
	}
	for _, name := range repo.ignored(ctx, root, prefix, slices.Collect(maps.Keys(folder.files))) {
		if file, ok := folder.files[name]; ok {
			file.ignored = true
			folder.files[name] = file
		}
	}
}

func (f *Fetcher) gitSnapshot(ctx context.Context, source Source) (snapshot, error) {
	url := source.Location
	prefix := "."
	if isLocal(url) {
		url, prefix = enclosingRepository(url)
	} else {
		defer f.Progress("Fetching " + source.String())()
	}
	if url == "" {
		return snapshot{}, diag.Refuse("%s is not in a git repository, so it has no %s", source, source.Ref).
			WithHint("give a clone, or its URL")
	}
	repo, err := f.tempRepository(ctx)
	if err != nil {
		return snapshot{}, err
	}
	if source.linkTail != "" {
		refs, err := repo.refs(ctx, url, "--heads", "--tags")
		if err != nil {
			return snapshot{}, fetchError(source, err)
		}
		source = source.withLinkResolved(refs)
	}
	opened := snapshot{source: source, read: func(files []entry) ([][]byte, error) { return repo.read(ctx, files) }}
	if opened.commit, err = repo.fetch(ctx, url, cmp.Or(source.Ref, "HEAD")); err != nil {
		return snapshot{}, fetchError(source, err)
	}
	opened.files, err = repo.list(ctx, opened.commit)
	opened.files = opened.under(prefix)
	return opened, err
}

func fetchError(source Source, err error) error {
	location := source.String()
	if errors.Is(err, errNoSuchRef) || strings.Contains(err.Error(), "couldn't find remote ref") {
		return diag.Refuse("%s has no branch, tag or commit %q", location, cmp.Or(source.Ref, "HEAD")).
			WithHint("see what it has with: git ls-remote %s", diag.Shell(location))
	}
	return diag.Fail("git cannot fetch %s; nothing was changed\n%s", location, strings.ReplaceAll(err.Error(), source.Location, location)).
		WithHint("check the address and your access with: git ls-remote %s", diag.Shell(location))
}

func isBare(dir string) bool {
	return platform.Exists(filepath.Join(dir, "HEAD")) && platform.Exists(filepath.Join(dir, "objects")) &&
		platform.Exists(filepath.Join(dir, "refs"))
}

// enclosingRepository returns the repository that holds a folder, or "", and the folder's path in it.
// Git is not asked: a lock file can name a repository that came with a clone, configuration and all,
// and fetching from such a one is safe where running git in it is not.
func enclosingRepository(folder string) (root, prefix string) {
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	for root = folder; !isBare(root) && !platform.Exists(filepath.Join(root, ".git")); root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			return "", ""
		}
	}
	prefix, _ = filepath.Rel(root, folder) // root is an ancestor
	return root, filepath.ToSlash(prefix)
}

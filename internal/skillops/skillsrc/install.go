package skillsrc

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/skills"
)

// Install is a skill that has been read from its source, and is ready to be written.
type Install struct {
	Name   string `json:"name"`
	Folder string `json:"folder"`
	Pin
	Scripts []string `json:"scripts"` // files that the model could be told to run

	tree          store.Tree
	previous      Pin
	changesSource bool // it takes the name of a different skill that is pinned
	force         bool // it goes ahead despite a clash

	adopted  store.Tree // another tool's copy that it takes over
	isLinked bool       // its folder is a link to that copy
}

// Tree returns the skill's files.
func (i Install) Tree() store.Tree { return i.tree }

// SameContent reports whether the pin that it replaces has the same content.
func (i Install) SameContent() bool { return i.previous.Fingerprint == i.Fingerprint }

// Plan is what add, update or sync would do.
type Plan struct {
	Skills  []Install
	Changes []store.Change
	Clashes []Clash // what add or update replaces only with force
}

// Names returns the names of the skills to be installed.
func (p Plan) Names() (names []string) {
	for _, install := range p.Skills {
		names = append(names, install.Name)
	}
	return names
}

// Folders returns their folders.
func (p Plan) Folders() (folders []string) {
	for _, install := range p.Skills {
		folders = append(folders, install.Folder)
	}
	return folders
}

// Add plans to install and pin skills. Only with force does it replace anything but an unedited
// copy from the same source.
func (s SkillsDir) Add(ctx context.Context, fetcher *Fetcher, offers Offers, force bool) (Plan, error) {
	installs, err := s.resolveOffers(ctx, fetcher, offers, force)
	if err != nil {
		return Plan{}, err
	}
	return s.pinAll(installs)
}

func (s SkillsDir) resolveOffers(ctx context.Context, fetcher *Fetcher, offers Offers, force bool) ([]Install, error) {
	pins, err := s.Pins()
	if err != nil {
		return nil, err
	}
	var installs []Install
	for _, offer := range offers {
		install, err := s.resolve(ctx, fetcher, offer.from, offer.Path, offer.Name)
		if err != nil {
			return nil, err
		}
		old, pinned := pins[offer.Name]
		install.previous = old
		install.force = force
		install.changesSource = pinned && (old.Source != install.Source || old.Path != install.Path) && old.Hash != install.Hash
		installs = append(installs, install)
	}
	return installs, nil
}

// Update plans to move the named pins, or all, to what their sources hold now. A ref that is not
// empty replaces the one that they follow. Force spares the edits of a skill that has no new
// content, unless it is named.
func (s SkillsDir) Update(ctx context.Context, fetcher *Fetcher, names []string, ref string, force bool) (Plan, error) {
	named := len(names) > 0
	pins, names, err := s.named(names)
	if err = cmp.Or(checkRef(ref), err); err != nil {
		return Plan{}, err
	}
	var installs []Install
	for _, name := range names {
		opened, err := fetcher.open(ctx, s.source(pins[name], cmp.Or(ref, pins[name].Ref)))
		if err != nil {
			return Plan{}, err
		}
		install, err := s.resolve(ctx, fetcher, opened, pins[name].Path, name)
		if err != nil {
			return Plan{}, err
		}
		install.previous = pins[name]
		install.force = force && (named || !install.SameContent())
		if install.Pin != install.previous || install.force {
			installs = append(installs, install)
		}
	}
	return s.pinAll(installs)
}

// named returns the pins, and the names in order, each once. No names mean all.
func (s SkillsDir) named(names []string) (map[string]Pin, []string, error) {
	pins, err := s.Pins()
	known := slices.Sorted(maps.Keys(pins))
	if err != nil || len(names) == 0 {
		return pins, known, err
	}
	for _, name := range names {
		if _, pinned := pins[name]; !pinned {
			return nil, nil, diag.UnknownName("skill pinned in "+s.LockPath(), name, known, s.Command("sync", "--check"))
		}
	}
	return pins, slices.Compact(slices.Sorted(slices.Values(names))), nil
}

// resolve is load for a new pin. Files read from a local folder get the commit that holds the same, if HEAD does.
func (s SkillsDir) resolve(ctx context.Context, fetcher *Fetcher, from snapshot, folder, name string) (Install, error) {
	install, err := s.load(from, folder, name)
	if err != nil || from.commit != "" {
		return install, err
	}
	origin := filepath.Join(from.source.Location, folder)
	if inner, err := filepath.Rel(origin, install.Folder); err == nil && filepath.IsLocal(inner) {
		return Install{}, diag.Refuse("%s would be installed into itself; nothing was changed", origin).
			WithHint("give a folder that does not hold %s", install.Folder)
	}
	head := from.source
	head.Ref = "HEAD"
	if opened, err := fetcher.open(ctx, head); err == nil {
		if committed, err := s.load(opened, folder, name); err == nil && committed.Fingerprint == install.Fingerprint {
			install.Commit = committed.Commit
		}
	}
	return install, ctx.Err()
}

// load reads the skill in a folder of the source, and gives it the name that it has on this skills folder.
func (s SkillsDir) load(from snapshot, folder, name string) (Install, error) {
	tree, err := from.tree(folder)
	if err != nil {
		return Install{}, err
	}
	original := s.Folder(from.nameOf(folder, tree[host.SkillFileName].Data))
	for file, node := range tree {
		node.Data = skills.Readdress(node.Data, original, name)
		tree[file] = node
	}
	editSkillFile(tree, func(data []byte) ([]byte, error) { return skills.WithField(data, "name", name) })
	pin := Pin{Source: s.location(from.source), Ref: from.source.Ref, Path: folder, Commit: from.commit,
		Fingerprint: fingerprint(s.Folder(name), tree)}
	return Install{Name: name, Folder: s.Folder(name), Pin: pin, Scripts: scripts(tree), tree: tree}, nil
}

// editSkillFile leaves a file that cannot be edited as it is: lint says what is wrong with it.
func editSkillFile(tree store.Tree, edit func([]byte) ([]byte, error)) {
	node := tree[host.SkillFileName]
	if edited, err := edit(node.Data); err == nil {
		tree[host.SkillFileName] = store.Node{Mode: node.Mode, Data: edited}
	}
}

func scripts(tree store.Tree) []string {
	extensions := []string{".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php",
		".ps1", ".bat", ".cmd", ".exe"}
	return diag.List(slices.DeleteFunc(slices.Sorted(maps.Keys(tree)), func(name string) bool {
		runnable := tree[name].Mode&0o100 != 0 || bytes.HasPrefix(tree[name].Data, []byte("#!"))
		return !runnable && path.Dir(name) != "scripts" && !slices.Contains(extensions, strings.ToLower(path.Ext(name)))
	}))
}

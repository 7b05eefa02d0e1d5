package migrate

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"clinectl/internal/secrets"
	"clinectl/internal/servers/repo"
	"clinectl/platform"
)

// group is the folders that had files of their own, and are checkouts of one repository.
type group struct {
	env       platform.Env
	checkouts []*checkout // the main one first
	// ownValues gives the stored names of the repository's own values, by the name in the team's file.
	ownValues map[string]string
}

type checkout struct {
	repo.Identity
	key   string
	team  repo.TeamFile
	names map[string]bool // of every server that it has had
}

func (g *group) path() string { return g.checkouts[0].Path() }

// identify finds and registers the repository of each folder that the old files or the history name.
func (m *migration) identify(ctx context.Context) error {
	roots := map[string]string{}
	for _, record := range m.history {
		for _, step := range record.oldSteps {
			roots[keyOf(step.Path)] = cmp.Or(rootIn(step.After.data()), rootIn(step.Before.data()), roots[keyOf(step.Path)])
		}
	}
	for path, data := range m.current {
		roots[keyOf(path)] = rootIn(data)
	}
	maps.DeleteFunc(roots, func(_, root string) bool { return root == "" })
	// An inner folder goes first, or it would be taken for a part of the known one around it.
	keys := slices.SortedFunc(maps.Keys(roots), func(a, b string) int {
		return cmp.Or(len(roots[b])-len(roots[a]), cmp.Compare(a, b))
	})
	byID := map[string]*group{}
	m.groupOf = map[string]*group{}
	for _, key := range keys {
		identity, err := m.register(ctx, roots[key])
		if err != nil {
			return err
		}
		if byID[identity.ID] == nil {
			byID[identity.ID] = &group{env: m.env, ownValues: map[string]string{}}
			m.groups = append(m.groups, byID[identity.ID])
		}
		m.groupOf[key] = byID[identity.ID]
		m.groupOf[key].add(identity, key)
	}
	m.findOwnValues()
	return nil
}

func (m *migration) register(ctx context.Context, root string) (repo.Identity, error) {
	atRoot := m.env
	atRoot.Dir = root
	if platform.Exists(root) {
		identity, err := repo.Locate(atRoot)
		if err == nil && platform.SameFile(identity.Root, root) {
			_, err = m.files.Apply(ctx, "", identity.Register()...)
			if err == nil {
				return identity, nil
			}
		}
	}
	// One repository that is gone or cannot be written must not hold the others up.
	identity := repo.Absent(atRoot, root)
	_, err := m.files.Apply(ctx, "", identity.Register()...)
	return identity, err
}

func (g *group) add(identity repo.Identity, key string) {
	added := &checkout{Identity: identity, key: key, team: repo.ReadTeamFile(identity.Root), names: map[string]bool{}}
	if platform.Exists(filepath.Join(identity.Root, ".git", "HEAD")) {
		g.checkouts = slices.Insert(g.checkouts, 0, added)
	} else {
		g.checkouts = append(g.checkouts, added)
	}
}

// findOwnValues also finds a value that no server has been pointed at yet.
func (m *migration) findOwnValues() {
	bySuffix := map[string]*group{}
	for _, g := range m.groups {
		for _, root := range append(g.checkouts[0].OtherCheckouts(), g.checkouts[0].Root) {
			bySuffix[suffixOf(root)] = g
		}
	}
	stored, _ := secrets.Store{Env: m.env}.Unowned() // a damaged store is left as it is
	for _, name := range stored {
		if g := bySuffix[ownSuffix().FindString(name)]; g != nil {
			g.ownValues[withoutSuffix(name)] = name
		}
	}
}

package servers

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/secrets"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
	"clinectl/platform"
)

// earlierAt returns the repositories that were in a folder, are not there now, and still have
// servers or secrets. The one that was there last comes first.
func (m Manager) earlierAt(root string) (earlier []*repo.Repository) {
	for _, identity := range repo.Earlier(m.Env, root) {
		repository, err := identity.Read()
		names, _ := m.NewSecrets().Store.For(identity.Owner()).Names()
		if err == nil && (!repository.Record.IsEmpty() || len(names) > 0) { // doctor reports the errors
			earlier = append(earlier, repository)
		}
	}
	slices.SortFunc(earlier, func(a, b *repo.Repository) int { return b.LastChange().Compare(a.LastChange()) })
	return earlier
}

// repositoryAt returns the repository that the person means by a folder: the one that is there,
// unless that is the excepted one or has nothing, or else the one that was there last.
func (m Manager) repositoryAt(dir string, except secrets.Owner) (repo.Identity, error) {
	there := m.Env
	there.Dir = m.Env.Abs(dir)
	identity, err := repo.Locate(there)
	isThere := err == nil && platform.Exists(there.Dir)
	if isThere && identity.IsKnown() && identity.Owner() != except {
		return identity, nil
	}
	if earlier := m.earlierAt(repo.CleanRoot(there.Dir)); len(earlier) > 0 {
		return earlier[0].Identity, nil
	}
	return repo.Identity{}, diag.Refuse("clinectl knows of no other project at %s; nothing was changed", there.Dir).
		WithHint("see the projects that are away with: clinectl doctor")
}

// offerAdoption gives a new clone what an earlier one had, if the person asks for that or agrees.
// That is a command of its own in the history. If isDone, the sync is not to go on.
func (m Manager) offerAdoption(ctx context.Context, opts SyncOptions) (_ Synced, isDone bool, _ error) {
	here, err := repo.Open(m.Env)
	if err != nil {
		return Synced{}, false, err
	}
	earlier, err := m.chooseEarlier(ctx, here, opts)
	if err != nil || earlier == nil {
		return Synced{}, false, err
	}
	changes, err := m.handOver(earlier, here)
	if err != nil {
		return Synced{}, false, err
	}
	result, err := m.Commit(ctx, m.PlanChanges(Request{NoVerify: true}, changes))
	if err == nil && !m.DryRun {
		m.say("This project now has the servers, consent and secrets of the earlier one at %s.", earlier.Root)
	}
	return Synced{Result: result, Root: here.Root, HasFile: here.Team.Data != nil}, m.DryRun, err
}

// chooseEarlier returns nil if nothing is to be adopted.
func (m Manager) chooseEarlier(ctx context.Context, here *repo.Repository, opts SyncOptions) (*repo.Repository, error) {
	if opts.Adopt != "" {
		dir := opts.Adopt
		if dir == "." {
			dir = here.Root
		}
		identity, err := m.repositoryAt(dir, here.Owner())
		if err == nil && !identity.IsAway() {
			err = diag.Refuse("the project at %s is still there, and would lose its servers; nothing was changed", identity.Root).
				WithHint("to use one of its secrets here: clinectl secret share NAME --from %s", diag.Shell(identity.Root))
		}
		if err != nil {
			return nil, err
		}
		return identity.Read()
	}
	earlier := m.earlierAt(here.Root)
	if len(earlier) == 0 || !here.Record.IsEmpty() || m.isNarrowed() {
		return nil, nil
	}
	news := "another project was in this folder before, and clinectl has kept " + project.Summary(earlier[0]) +
		" with their consent and secrets"
	if !m.MayAgree(Risk) {
		m.Prompter.Warn(news, "if this is a new clone of it, take them over with: clinectl mcp sync --adopt")
		return nil, nil
	}
	agreed, err := m.Ask(ctx, Question{
		Kind:    Risk,
		Text:    "Is this a new clone of that project, which should have them?",
		Explain: func() { m.say("Note: %s.", news) },
	})
	if !agreed {
		return nil, err
	}
	return earlier[0], err
}

// handOver plans to give one repository all that another has. With a nil receiver, it is deleted.
func (m Manager) handOver(from, to *repo.Repository) ([]store.Change, error) {
	var changes []store.Change
	receiver := secrets.Person
	if to != nil {
		receiver = to.Owner()
		changes = to.Edit(func(record *repo.Record) error {
			record.Merge(from.Record)
			return nil
		})
	}
	changes = append(changes, from.Edit(func(record *repo.Record) error {
		*record = repo.NewRecord()
		return nil
	})...)
	tools, _ := os.ReadDir(from.ToolsDir()) // it need not have any
	for _, file := range tools {
		path := filepath.Join(from.ToolsDir(), file.Name())
		if to != nil {
			changes = append(changes, moveAccepted(path, filepath.Join(to.ToolsDir(), file.Name()))...)
		} else {
			changes = append(changes, deleteAccepted(path)...)
		}
	}
	owners, err := m.NewSecrets().Store.HandOver(from.Owner(), receiver)
	return append(changes, owners), err
}

// Forgotten is the result of Forget.
type Forgotten struct {
	Result
	Root string
}

// Forget deletes what clinectl keeps for a repository that was in a folder, and is gone from there.
func (m Manager) Forget(ctx context.Context, dir string) (Forgotten, error) {
	root := repo.CleanRoot(m.Env.Abs(dir))
	earlier := m.earlierAt(root)
	if len(earlier) == 0 {
		return Forgotten{}, diag.Refuse("clinectl keeps nothing for a project that is gone from %s", root).
			WithHint("see the projects that are away with: clinectl doctor")
	}
	files, err := live.Load(m.Env, m.Env.LiveFiles())
	if err != nil {
		return Forgotten{}, err
	}
	records := project.ReadRecords(m.Env)
	var changes []store.Change
	for _, repository := range earlier {
		deletion, err := m.handOver(repository, nil)
		if err != nil {
			return Forgotten{}, err
		}
		changes = slices.Concat(changes, records.RemoveCopies(m.Env, files, repository), deletion)
	}
	result, err := m.Commit(ctx, m.PlanChanges(Request{NoVerify: true}, changes))
	return Forgotten{Result: result, Root: root}, err
}

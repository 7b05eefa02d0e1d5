package doctor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/repo"
	"clinectl/internal/store"
)

// stage orders fixes: each is planned on what those of the stages before it leave.
type stage int

const (
	stageRestore stage = iota
	stageText
	stageApproval
	stageCopy
	stageLaunch
	stageWrap
	stageCredentials
	stageMachine
)

// Topic sets apart the fixes that are more than the removal of a fault.
type Topic int

// The topics.
const (
	RemovesFault Topic = iota
	MovesCredentials
	WidensApproval
)

// Fix is one thing that doctor can do about findings.
type Fix struct {
	Summary string
	Note    string // what the person should know first
	Diff    string
	Topic   Topic
	Errors  []string // the messages of the errors that it removes
	AskOnly bool     // it may lose something, so --yes does not stand for an answer

	stage   stage
	kind    string // of a fix of one server: its summary, with %s for the name
	server  string
	parts   []Fix // of a fix that stands for all of one kind
	edits   []edit
	changes []store.Change              // those that no later fix builds on
	tidy    func(context.Context) error // clears what a killed writer left, which no undo should bring back
	secrets map[string]string
}

// key is the same when the fix is planned again, also for fewer servers.
func (r Fix) key() string { return cmp.Or(r.kind, r.Summary) }

func (r Fix) question() string {
	if len(r.parts) > 0 {
		return fmt.Sprintf("Make these %d repairs?", len(r.parts))
	}
	return "Make this repair?"
}

// Servers returns the servers whose own entries the fix changes.
func (r Fix) Servers() []string {
	if r.server != "" {
		return []string{r.server}
	}
	var names []string
	for _, part := range r.parts {
		names = append(names, part.server)
	}
	return slices.Compact(names)
}

// summaries returns one line for each fix that this one stands for.
func (r Fix) summaries() []string {
	if len(r.parts) == 0 {
		return []string{r.Summary}
	}
	var all []string
	for _, part := range r.parts {
		all = append(all, part.Summary)
	}
	return all
}

type edit struct {
	path  string
	plain bool // not a live settings file
	apply func(data []byte) ([]byte, error)

	entries []servers.Edit // what apply does, if it edits single entries
	// repository is set if path is its record, of which apply gets the view.
	repository *repo.Repository
}

// ChosenFixes is the fixes that were accepted. Call Tidy, store Secrets, then apply Changes.
type ChosenFixes struct {
	Summaries []string
	Changes   []store.Change
	Secrets   map[string]string // values by name

	tidying []func(context.Context) error
	content map[string][]byte // of the files that it changes
}

// Tidy makes the fixes that edit no file, such as removing a stale lock or installing the companion.
func (p ChosenFixes) Tidy(ctx context.Context) error {
	for _, tidy := range p.tidying {
		if err := tidy(ctx); err != nil {
			return explainTidying(err)
		}
	}
	return nil
}

func explainTidying(err error) error {
	if _, isOfFile := errors.AsType[*fs.PathError](err); isOfFile {
		return diag.Fail("cannot remove what a killed writer left: %w", err).WithHint("check the permissions of its folder")
	}
	return err
}

// ChooseFixes passes each fix to accept, with its diff, and returns those that it took. It changes nothing.
// It starts no server again: found has what --verify saw.
func (d Doctor) ChooseFixes(ctx context.Context, found Report, accept func(Fix) (bool, error)) (ChosenFixes, error) {
	plan := ChosenFixes{Summaries: []string{}, Secrets: map[string]string{}, content: map[string][]byte{}}
	d.lastSeen = d.Store.LastSeen()
	x := d.examine(ctx, &plan, found.Servers)
	for current := range stageMachine + 1 {
		before := len(plan.Summaries)
		for _, fix := range x.fixesOf(current) {
			if err := x.propose(fix, accept); err != nil {
				return ChosenFixes{}, err
			}
		}
		// A fix can bring more to light, such as the entries of a file that did not parse.
		if len(plan.Summaries) > before && current < stageMachine {
			x = d.examine(ctx, &plan, found.Servers)
		}
	}
	return plan, ctx.Err()
}

// fixesOf returns the fixes of one stage, beginning with those of errors. All of one kind
// become one: nobody answers a hundred questions, and each would edit the whole file again.
func (x *exam) fixesOf(current stage) []Fix {
	var groups [][]Fix
	groupOf := map[string]int{}
	for _, fix := range x.fixes {
		if fix.stage != current {
			continue
		}
		i, known := groupOf[fix.kind]
		if !known || fix.kind == "" {
			i = len(groups)
			groupOf[fix.kind] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], *fix)
	}
	var fatal, others []Fix
	for _, group := range groups {
		if fix := x.join(group); len(fix.Errors) > 0 {
			fatal = append(fatal, fix)
		} else {
			others = append(others, fix)
		}
	}
	return append(fatal, others...)
}

// join makes one fix of several of one kind.
func (x *exam) join(parts []Fix) Fix {
	if len(parts) == 1 {
		return parts[0]
	}
	joined := Fix{Note: parts[0].Note, Topic: parts[0].Topic, kind: parts[0].kind, parts: parts, secrets: map[string]string{}}
	byPath := map[string][]servers.Edit{}
	for _, part := range parts {
		joined.Errors = append(joined.Errors, part.Errors...)
		maps.Copy(joined.secrets, part.secrets)
		for _, e := range part.edits {
			byPath[e.path] = append(byPath[e.path], e.entries...)
		}
	}
	joined.Summary = fmt.Sprintf(joined.kind, quoteList(joined.Servers()))
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		joined.edits = append(joined.edits, x.entryEdit(path, byPath[path]...))
	}
	return joined
}

func (x *exam) propose(fix Fix, accept func(Fix) (bool, error)) error {
	edited := map[string][]byte{}
	for _, e := range fix.edits {
		before, err := x.read(e.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return store.ReadError(e.path, err)
		}
		after, err := e.apply(before)
		if _, unparsed := errors.AsType[*config.SyntaxError](err); unparsed {
			return nil // the fix of the file's text was declined
		} else if err != nil {
			return live.Explain(e.path, err)
		}
		if !bytes.Equal(before, after) {
			edited[e.path] = after
			fix.Diff += x.Store.Diff(e.path, before, after)
		}
	}
	if fix.edits != nil && len(edited) == 0 {
		return nil
	}
	previews, err := x.Store.Preview(fix.changes...)
	if err != nil {
		return err
	}
	for _, preview := range previews {
		fix.Diff += preview.Diff
	}
	accepted, err := accept(fix)
	if !accepted || err != nil {
		return err
	}
	plan := x.plan
	maps.Copy(plan.content, edited)
	maps.Copy(plan.Secrets, fix.secrets)
	plan.Summaries = append(plan.Summaries, fix.summaries()...)
	plan.Changes = append(plan.Changes, fix.changes...)
	if fix.tidy != nil {
		plan.tidying = append(plan.tidying, fix.tidy)
	}
	for _, e := range fix.edits {
		plan.Changes = append(plan.Changes, e.changes()...)
	}
	return nil
}

func (e edit) changes() []store.Change {
	apply := func(data []byte) ([]byte, error) {
		edited, err := e.apply(data)
		return edited, live.Explain(e.path, err)
	}
	if e.plain {
		return []store.Change{store.EditFile(e.path, apply)}
	}
	if e.repository != nil {
		return e.repository.EditView(apply)
	}
	return []store.Change{store.EditSettings(e.path, apply)}
}

func changedMeanwhile(path string) error {
	return diag.Refuse("%s has changed since it was examined; nothing was changed", path).WithHint("run the command again")
}

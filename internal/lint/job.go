package lint

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/internal/fileversion"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
	"clinectl/internal/watch"
	"clinectl/platform"
)

// Job is one run of the lint command.
type Job struct {
	Linter
	Paths         []string // none means the project's
	Fix           bool
	KeepPinned    bool // do not fix a pinned skill even if it is named
	WriteBaseline bool
	NoBaseline    bool // show what the baseline hides
	ForCommit     bool // also fail on what must not be committed, in the project's own files

	Store store.Command
	Yes   bool // take yes for an answer
	// AskToWiden is called before the fixes that let tools run unasked. If it is nil, Yes decides. After a no, the others go ahead.
	AskToWiden func(ctx context.Context, findings []diag.Finding) (bool, error)
}

// Outcome is what is left to report after a Job's changes.
type Outcome struct {
	diag.Report
	Hidden int `json:"hidden,omitempty"` // findings that the baseline has
	store.Outcome
}

// Do runs the job.
func (j Job) Do(ctx context.Context) (outcome Outcome, err error) {
	if j.Store.DryRun && !j.Fix && !j.WriteBaseline {
		return outcome, diag.Usage("--dry-run previews --fix, which is not given").
			WithHint("run: %s --fix --dry-run", j.command())
	}
	if j.ForCommit {
		j.Config = j.Config.ForCommit()
		j.OwnOnly = true
	}
	paths := j.Paths
	if len(paths) == 0 {
		if paths, err = j.defaultPaths(ctx); err != nil {
			return outcome, err
		}
	}
	var known baseline
	if !j.NoBaseline {
		// Writing it anew is the way out of a baseline that a merge has damaged.
		known, err = j.readBaseline()
		if err != nil && (!j.WriteBaseline || errors.Is(err, fileversion.ErrNewer)) {
			return outcome, err
		}
	}
	outcome.Report, err = j.Run(ctx, paths)
	switch {
	case err != nil:
	case j.Fix:
		outcome, err = j.fix(ctx, paths, outcome.Report)
	case j.WriteBaseline:
		known = j.renewBaseline(known, paths, outcome.Findings)
		outcome.Outcome, err = j.writeBaseline(ctx, known)
	}
	outcome.Findings, outcome.Hidden = j.hideKnown(known, outcome.Findings)
	return outcome, err
}

func (j Job) command() string {
	if j.SkillsOnly {
		return "clinectl skill lint"
	}
	return "clinectl lint"
}

func (j Job) fix(ctx context.Context, paths []string, report diag.Report) (outcome Outcome, err error) {
	widen := j.Yes
	var widening []diag.Finding
	for _, f := range report.Findings {
		if f.Fixable && config.NeedsConsent(f) {
			widening = append(widening, f)
		}
	}
	if len(widening) > 0 && j.AskToWiden != nil {
		widen, err = j.Store.Ask(j.Yes, func() (bool, error) { return j.AskToWiden(ctx, widening) })
		if err != nil {
			return outcome, err
		}
	}
	changes := j.Fixes(report, func(f diag.Finding) bool {
		obstacle := j.Obstacle(f)
		return obstacle == NoObstacle || obstacle == WidensApproval && widen
	})
	outcome.Report = report
	outcome.Outcome, err = j.Store.Apply(ctx, skillindex.Follow(j.Env, changes)...)
	if err == nil && len(outcome.Changes) > 0 {
		outcome.Report, err = j.after(outcome.Changes).Run(ctx, paths)
	}
	return outcome, err
}

// Obstacle is what keeps a plain --fix from repairing a finding.
type Obstacle int

// The obstacles.
const (
	NoObstacle     Obstacle = iota
	NoFix                   // there is none
	WidensApproval          // it lets tools run unasked, which needs a yes
	InPinnedSkill           // it would count as a local edit, so the skill has to be named
)

// Obstacle says why this job would not fix a finding.
func (j Job) Obstacle(f diag.Finding) Obstacle {
	switch {
	case !f.Fixable:
		return NoFix
	case config.NeedsConsent(f):
		return WidensApproval
	}
	path := j.Env.Abs(f.Path)
	folder := filepath.Dir(path)
	isNamed := func(named string) bool {
		return platform.SameFile(j.Env.Abs(named), path) || platform.SameFile(j.Env.Abs(named), folder)
	}
	if skillsrc.Pinned(folder) && (j.KeepPinned || !slices.ContainsFunc(j.Paths, isNamed)) {
		return InPinnedSkill
	}
	return NoObstacle
}

// Watched returns what can change the job's outcome.
func (j Job) Watched(ctx context.Context) watch.Targets {
	targets := watch.Targets{Skip: j.Config.Ignores}
	for _, path := range j.Paths {
		targets.Trees = append(targets.Trees, j.Env.Abs(path))
	}
	if len(j.Paths) == 0 {
		own, _ := j.projectPaths() // the run reports this error
		nested, _ := j.NestedPaths(ctx, 0)
		targets.Trees = slices.Concat(own, nested)
	}
	if j.Config.path != "" {
		targets.Files = []string{j.Config.path, j.baselinePath()}
	}
	return targets
}

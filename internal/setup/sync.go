package setup

import (
	"context"
	"fmt"
	"slices"

	"clinectl/internal/addons/unasked"
	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/skillops"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
)

// Sync is one run of clinectl sync: what setup is to a machine, for a repository after a clone or a pull.
type Sync struct {
	Servers servers.Manager
	Skills  skillops.Manager

	Check    bool // change nothing, and fail if anything is out of step
	NoVerify bool
}

// Synced is what a sync found and did.
type Synced struct {
	servers.Synced
	Skills []skillsrc.Status // as they were before
	// InstalledSkills and WroteIndex say what it changed beside the servers.
	InstalledSkills []string
	WroteIndex      bool
}

// Run syncs the servers, their secrets, the pinned skills and the skill index as one command.
func (s Sync) Run(ctx context.Context) (Synced, error) {
	if _, inProject := s.Servers.Env.ProjectRoot(); !inProject {
		return Synced{}, diag.Usage("the home folder is not a project").
			WithHint("run this in a repository, or set this machine up with: clinectl setup")
	}
	skills, plan, err := s.Skills.PlanSync(ctx, skillops.SyncOptions{Check: s.Check})
	if err != nil {
		return Synced{}, err
	}
	index := skillindex.At(skills.SkillsDir.Root)
	rest, err := s.planRest(plan, index)
	if err != nil {
		return Synced{}, err
	}
	done := Synced{Skills: skills.Skills, InstalledSkills: plan.Names()}
	done.Synced, err = s.Servers.Sync(ctx, servers.SyncOptions{Check: s.Check, NoVerify: s.NoVerify, Rest: &rest})
	if err != nil {
		return Synced{}, err
	}
	outOfStep := skills.Findings
	if s.Check {
		outOfStep = append(outOfStep, index.Check(store.View{}, index.Read())...)
		if index.Read() == nil && rest.ServesIndex {
			outOfStep = append(outOfStep, index.Absent())
		}
		done.Findings = append(done.Findings, s.codeThatRunsUnasked()...)
	}
	done.Findings = append(done.Findings, outOfStep...)
	done.Failed = done.Failed || len(outOfStep) > 0
	done.WroteIndex = slices.ContainsFunc(done.Changes, func(change store.Result) bool { return change.Path == index.Path })
	return done, nil
}

func (s Sync) planRest(plan skillsrc.Plan, index skillindex.Index) (servers.RestOfSync, error) {
	after, err := store.ViewAfter(plan.Changes...)
	if err != nil {
		return servers.RestOfSync{}, err
	}
	rest := servers.RestOfSync{Changes: plan.Changes, ServesIndex: index.Read() != nil || s.wantsIndex(index, after)}
	writesIndex := rest.ServesIndex && !slices.Equal(index.Read(), index.Render(after, index.Read()))
	if writesIndex {
		rest.Changes = append(slices.Clone(rest.Changes), index.Write(after))
	}
	rest.Explain = func() {
		say := func(text string) { s.Servers.Prompter.Say(diag.Plain.Of(text)) }
		if names := plan.Names(); len(names) > 0 {
			say(fmt.Sprintf("%s to install, as the lock file pins: %s", diag.Count(len(names), "skill"), joined(names)))
			s.Skills.NoteScripts(plan.Skills)
		}
		if writesIndex {
			say("The skill index to write: " + s.Servers.Env.Short(index.Path))
		}
		s.Servers.Prompter.Report(s.codeThatRunsUnasked())
	}
	return rest, nil
}

// wantsIndex reports whether a project without an index is to get one. It does if it has skills,
// unless the person has left that part out of setup, or the team has switched the rule off.
func (s Sync) wantsIndex(index skillindex.Index, after store.View) bool {
	config, _ := s.Skills.Config() // lint and doctor report a fault in it
	isWantedByTeam := len(config.Filter([]diag.Finding{index.Absent()})) > 0
	return index.CountSkills(after) > 0 && isWantedByTeam && !slices.Contains(s.Servers.Choices().Skipped, Skills)
}

func (s Sync) codeThatRunsUnasked() []diag.Finding {
	config, _ := s.Skills.Config() // lint and doctor report a fault in it
	return config.Filter(unasked.Findings(s.Servers.Env))
}

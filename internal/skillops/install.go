package skillops

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/platform"
)

// AddOptions say which skills of a source are installed.
type AddOptions struct {
	Source, Ref        string
	Skills             []string // names or paths
	All, Global, Force bool
	// Choose picks among several offers, if neither Skills nor All does.
	Choose func(context.Context, skillsrc.Offers) (skillsrc.Offers, error)
}

// Installed is the result of Add and Update. The person has seen its findings.
type Installed struct {
	Result
	Plan skillsrc.Plan
}

func (m Manager) fetcher() *skillsrc.Fetcher {
	return &skillsrc.Fetcher{Env: m.Env, CanPrompt: m.Prompter.CanAsk(), Progress: func(label string) func() {
		if !m.Prompter.CanAsk() {
			return m.Prompter.Progress(label)
		}
		m.Prompter.Say(diag.Dim.Of(label + "…")) // a spinner would draw over git's password prompt
		return func() {}
	}}
}

// Offers returns the skills that a source holds.
func (m Manager) Offers(ctx context.Context, options AddOptions) (skillsrc.Offers, error) {
	fetcher := m.fetcher()
	defer fetcher.Close()
	return fetcher.Offers(ctx, options.Source, options.Ref)
}

// Add installs and pins skills from a source, or those that the lock file of npx skills names.
func (m Manager) Add(ctx context.Context, options AddOptions) (Installed, error) {
	skillsDir, err := m.skillsDir(options.Global)
	if err != nil {
		return Installed{}, err
	}
	plan, err := m.planAdd(ctx, skillsDir, options)
	if err != nil {
		return Installed{}, err
	}
	findings, err := m.inspect(plan.Skills, plan.Clashes, options.Force)
	if err != nil {
		return Installed{}, err
	}
	isOfThisMachine := func(install skillsrc.Install) bool { return filepath.IsAbs(install.Source) }
	if skillsDir.Scope == platform.ScopeProject && slices.ContainsFunc(plan.Skills, isOfThisMachine) {
		m.Prompter.Warn("the lock file names a folder of this machine, which teammates cannot sync or update from",
			"add it from a git URL, or by a relative path that they have too")
	}
	hasScripts := slices.ContainsFunc(plan.Skills, func(install skillsrc.Install) bool { return len(install.Scripts) > 0 })
	question := "Install " + diag.SomeOf(plan.Names()) + "?"
	if len(plan.Clashes) > 0 {
		err = m.review(ctx, question, plan.Changes)
	} else if hasScripts && m.Prompter.CanAsk() {
		err = m.getConsent(func() (bool, error) { return m.Prompter.Confirm(ctx, question, false) })
	}
	if err != nil {
		return Installed{}, err
	}
	return m.install(ctx, plan, findings)
}

func (m Manager) planAdd(ctx context.Context, skillsDir skillsrc.SkillsDir, options AddOptions) (skillsrc.Plan, error) {
	fetcher := m.fetcher()
	defer fetcher.Close()
	if filepath.Base(options.Source) == skillsrc.ForeignLock {
		if options.Ref != "" {
			return skillsrc.Plan{}, diag.Usage("--ref does not go with %s, which names each skill's own", skillsrc.ForeignLock)
		}
		return skillsDir.Adopt(ctx, fetcher, m.Env.Abs(options.Source), options.Skills, options.Force)
	}
	offers, err := fetcher.Offers(ctx, options.Source, options.Ref)
	switch names := offers.Names(); {
	case err != nil:
	case len(options.Skills) > 0:
		offers, err = offers.Pick(options.Skills)
	case options.All || len(names) == 1:
		offers, err = offers.Pick(names)
	default:
		offers, err = options.Choose(ctx, offers)
	}
	if err != nil {
		return skillsrc.Plan{}, err
	}
	return skillsDir.Add(ctx, fetcher, offers, options.Force)
}

// UpdateOptions say which pins move.
type UpdateOptions struct {
	Names         []string // none means all
	Ref           string   // to follow from now on
	Global, Force bool
}

// Update moves pins to what their sources hold now. Its notes name the newer tags.
func (m Manager) Update(ctx context.Context, options UpdateOptions) (Installed, error) {
	skillsDir, err := m.skillsDir(options.Global)
	if err != nil {
		return Installed{}, err
	}
	fetcher := m.fetcher()
	defer fetcher.Close()
	plan, err := skillsDir.Update(ctx, fetcher, options.Names, options.Ref, options.Force)
	if err != nil {
		return Installed{}, err
	}
	var upstream []skillsrc.Upstream
	if options.Ref == "" {
		if upstream, err = skillsDir.Outdated(ctx, fetcher, options.Names); err != nil {
			return Installed{}, err
		}
	}
	findings, err := m.inspect(slices.DeleteFunc(slices.Clone(plan.Skills), skillsrc.Install.SameContent), plan.Clashes, options.Force)
	if err != nil {
		return Installed{}, err
	}
	if err := m.review(ctx, "Update "+diag.SomeOf(plan.Names())+"?", plan.Changes); err != nil {
		return Installed{}, err
	}
	installed, err := m.install(ctx, plan, findings)
	for _, skill := range upstream {
		if tag := skill.NewestTag; tag != "" {
			installed.Notes = append(installed.Notes, fmt.Sprintf("%s follows the tag %s, and %s exists. Take it with: %s",
				skill.Name, skill.Ref, tag, skillsDir.Command("update", skill.Name, "--ref", tag)))
		}
	}
	return installed, err
}

// inspect lints skills before they are written, and shows the findings and the scripts.
func (m Manager) inspect(installs []skillsrc.Install, clashes []skillsrc.Clash, force bool) ([]diag.Finding, error) {
	planned := make([]lint.PlannedSkill, len(installs))
	for i, install := range installs {
		planned[i] = lint.PlannedSkill{Folder: install.Folder, Tree: install.Tree()}
	}
	linter, err := m.linter()
	if err != nil && len(installs) > 0 {
		return nil, err
	}
	findings := linter.CheckPlanned(planned...)
	if fails := diag.Fails(findings, false); !force && (fails || len(clashes) > 0) {
		return nil, diag.Explained{Err: refuseInstall(fails, clashes), Findings: findings}
	}
	m.Prompter.Report(findings)
	m.NoteScripts(installs)
	return findings, nil
}

// refuseInstall names all that --force would override, so that no one adds it for one cause and loses work to another.
func refuseInstall(lintFails bool, clashes []skillsrc.Clash) *diag.Error {
	var causes []string
	hint := "to install it all the same, add --force"
	if lintFails {
		causes = append(causes, "a Cline host would not load this")
	}
	for _, clash := range clashes {
		causes = append(causes, clash.Cause)
		hint = clash.Hint
	}
	if len(causes) > 1 {
		hint = "--force overrides all of this; first see what would be lost with --force --dry-run"
	}
	return diag.Refuse("%s; nothing was changed", strings.Join(causes, ", and ")).WithHint("%s", hint)
}

// NoteScripts names the scripts that skills bring.
func (m Manager) NoteScripts(installs []skillsrc.Install) {
	for _, install := range installs {
		if len(install.Scripts) > 0 {
			m.Prompter.Note(fmt.Sprintf("%s has %s that Cline may be told to run: %s",
				install.Name, diag.Count(len(install.Scripts), "script"), diag.SomeOf(install.Scripts)))
		}
	}
}

func (m Manager) install(ctx context.Context, plan skillsrc.Plan, findings []diag.Finding) (Installed, error) {
	result, err := m.Apply(ctx, plan.Changes...)
	result.Findings = findings
	result.Notes = m.shadowNotes(plan.Folders()...)
	return Installed{result, plan}, err
}

package cmd

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
	"github.com/spf13/cobra"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/skillsrc"
	"clinectl/internal/ui"
	"clinectl/platform"
)

func skillSourceCommands(a *app) []*cobra.Command {
	return []*cobra.Command{skillAddCommand(a), skillSyncCommand(a), skillOutdatedCommand(a), skillUpdateCommand(a)}
}

type skillAddOptions struct {
	skills                   []string
	ref                      string
	all, list, global, force bool
}

func skillAddCommand(a *app) *cobra.Command {
	var options skillAddOptions
	c := a.writes(&cobra.Command{
		Use: "add SOURCE", Aliases: []string{"install"},
		Short: "Install skills from a repository or a folder, and pin them",
		Long: `Install skills from a git URL, owner/repo on GitHub, a GitHub link to a folder, or a local folder.
It uses your own git and its credentials. Each skill is linted first, its scripts are pointed out,
and nothing from the source is run.

The source, commit and content hash go into .cline/skills.lock.json. Commit that file, and
"clinectl skill sync" gives a teammate the same skills.
Given the skills-lock.json of "npx skills", it takes over the skills named there.`,
		Example: `  clinectl skill add anthropics/skills --list
  clinectl skill add anthropics/skills --skill pdf
  clinectl skill add https://github.com/anthropics/skills/tree/main/skills/pdf
  clinectl skill add git@example.com:team/skills.git --all --ref v2
  clinectl skill add ../shared/deploy
  clinectl skill add skills-lock.json`,
		Args: wantArgs(1, "SOURCE"),
		RunE: func(c *cobra.Command, args []string) error { return a.addSkills(c.Context(), args[0], options) },
	})
	flags := c.Flags()
	flags.StringSliceVarP(&options.skills, "skill", "s", nil, "install the skill with this `NAME` or path; may be repeated")
	flags.BoolVar(&options.all, "all", false, "install every skill in the source")
	flags.BoolVar(&options.list, "list", false, "list what the source offers, and install nothing")
	flags.StringVar(&options.ref, "ref", "", "take this branch, tag or commit `REF`, and follow it on update")
	flags.BoolVarP(&options.global, "global", "g", false, "install for all your projects")
	flags.BoolVar(&options.force, "force", false, "replace a skill of the same name, and install despite lint errors")
	c.MarkFlagsMutuallyExclusive("skill", "all", "list")
	return c
}

func (a *app) skillFetcher() *skillsrc.Fetcher {
	return &skillsrc.Fetcher{Env: a.env, CanPrompt: a.canAsk(), Progress: func(label string) func() {
		if !a.canAsk() {
			return a.Progress(label)
		}
		a.Err.Line("%s…", diag.Dim.Of(label)) // a spinner would draw over git's password prompt
		return func() {}
	}}
}

func (a *app) addSkills(ctx context.Context, text string, options skillAddOptions) error {
	shelf, err := a.shelf(options.global || options.list)
	if err != nil {
		return err
	}
	if filepath.Base(text) == skillsrc.ForeignLock && !options.list {
		return a.adoptSkills(ctx, shelf, a.env.Abs(text), options.force)
	}
	source, err := skillsrc.ParseSource(a.env, text, options.ref)
	if err != nil {
		return err
	}
	fetcher := a.skillFetcher()
	defer fetcher.Close()
	offers, err := fetcher.Offers(ctx, source)
	switch {
	case err != nil:
		return err
	case options.list && a.json:
		return a.Out.JSON(map[string]skillsrc.Offers{"skills": offers})
	case options.list:
		printOffers(a.Out, offers)
		return nil
	}
	if offers, err = a.chooseOffers(ctx, offers, options); err != nil {
		return err
	}
	plan, err := shelf.Add(ctx, fetcher, offers, options.force)
	if err != nil {
		return err
	}
	return a.install(ctx, shelf, plan, options.force)
}

// adoptSkills pins what the lock file of npx skills names.
func (a *app) adoptSkills(ctx context.Context, shelf skillsrc.Shelf, lock string, force bool) error {
	fetcher := a.skillFetcher()
	defer fetcher.Close()
	plan, err := shelf.Adopt(ctx, fetcher, lock, force)
	if err != nil {
		return err
	}
	return a.install(ctx, shelf, plan, force)
}

func (a *app) install(ctx context.Context, shelf skillsrc.Shelf, plan skillsrc.Plan, force bool) error {
	findings, err := a.inspectInstalls(plan.Skills, plan.Clashes, force)
	if err != nil {
		return err
	}
	hasScripts := slices.ContainsFunc(plan.Skills, func(install skillsrc.Install) bool { return len(install.Scripts) > 0 })
	if question := "Install " + someOf(plan.Names()) + "?"; len(plan.Clashes) > 0 {
		err = a.review(ctx, question, plan.Changes)
	} else if hasScripts && a.canAsk() && !a.dryRun {
		err = a.consent(ctx, question)
	}
	if err != nil {
		return err
	}
	if err := a.applyInstalls(ctx, plan, findings, "Installed"); err != nil {
		return err
	}
	isOfThisMachine := func(install skillsrc.Install) bool { return filepath.IsAbs(install.Source) }
	if shelf.Scope == platform.ScopeProject && slices.ContainsFunc(plan.Skills, isOfThisMachine) {
		a.warn("the lock file names a folder of this machine, which teammates cannot sync or update from",
			"add it from a git URL, or by a relative path that they have too")
	}
	return a.offerIndex(ctx, a.indexOf(shelf))
}

func printOffers(out diag.Printer, offers skillsrc.Offers) {
	rows := make([][]diag.Styled, len(offers))
	for i, offer := range offers {
		rows[i] = []diag.Styled{diag.Bold.Of(offer.Name), diag.Dim.Of(offer.Path), diag.Plain.Of(offerSummary(offer))}
	}
	out.Table([]string{"name", "path", "description"}, rows)
}

func offerSummary(offer skillsrc.Offer) string {
	const width = 120
	return displaywidth.TruncateString(strings.Join(strings.Fields(offer.Description), " "), width, "…")
}

func (a *app) chooseOffers(ctx context.Context, offers skillsrc.Offers, options skillAddOptions) (skillsrc.Offers, error) {
	names := offers.Names()
	switch {
	case len(options.skills) > 0:
		return offers.Pick(options.skills)
	case options.all || len(names) == 1:
		return offers.Pick(names)
	case !a.canAsk():
		printOffers(a.Err, offers)
		return nil, diag.Usage("the source offers %d skills: %s", len(names), someOf(names)).
			WithHint("choose with --skill NAME, or take them all with --all")
	}
	menu := ui.Menu{Title: "Which skills?"}
	for _, offer := range offers {
		menu.Options = append(menu.Options, ui.Option{Label: offer.Name, Detail: offerSummary(offer)})
	}
	ticked, err := a.SelectMany(ctx, menu)
	if err != nil {
		return nil, err
	}
	if len(ticked) == 0 {
		return nil, diag.Refuse("no skill was chosen; nothing was changed").WithHint("tick at least one, or give --skill NAME")
	}
	paths := make([]string, len(ticked))
	for i, index := range ticked {
		paths[i] = "./" + offers[index].Path
	}
	return offers.Pick(paths)
}

// inspectInstalls lints skills before they are written, and prints the findings and the scripts.
func (a *app) inspectInstalls(installs []skillsrc.Install, clashes []skillsrc.Clash, force bool) ([]diag.Finding, error) {
	findings := []diag.Finding{}
	for _, install := range installs {
		path, tree := filepath.Join(install.Folder, host.SkillFileName), install.Tree()
		found, err := a.lintSkill(path, tree[host.SkillFileName].Data, tree, installs...)
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	if fails := diag.Fails(findings, false); !force && (fails || len(clashes) > 0) {
		return nil, diag.Explained{Err: refuseInstall(fails, clashes), Findings: findings}
	}
	a.Err.Findings(findings)
	a.noteScripts(installs)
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
		causes, hint = append(causes, clash.Cause), clash.Hint
	}
	if len(causes) > 1 {
		hint = "--force overrides all of this; first see what would be lost with --force --dry-run"
	}
	return diag.Refuse("%s; nothing was changed", strings.Join(causes, ", and ")).WithHint("%s", hint)
}

func (a *app) noteScripts(installs []skillsrc.Install) {
	for _, install := range installs {
		if len(install.Scripts) > 0 {
			a.note("%s has %s that Cline may be told to run: %s", install.Name, diag.Count(len(install.Scripts), "script"),
				someOf(install.Scripts))
		}
	}
}

// applyInstalls carries out add and update. The findings have been printed.
func (a *app) applyInstalls(ctx context.Context, plan skillsrc.Plan, findings []diag.Finding, verb string) error {
	done, err := a.apply(ctx, plan.Changes...)
	if err != nil {
		return err
	}
	defer a.noteShadows(plan.Folders()...)
	if a.json {
		done.Findings = findings
		return a.Out.JSON(struct {
			outcome
			Skills []skillsrc.Install `json:"skills"`
		}{done, plan.Skills})
	}
	summary := verb + " " + someOf(plan.Names())
	if len(plan.Skills) == 1 {
		summary += " from " + plan.Skills[0].String()
	}
	a.printOutcome(done, summary+".")
	return nil
}

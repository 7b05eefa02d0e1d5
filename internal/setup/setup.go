package setup

import (
	"context"
	"slices"

	"clinectl/internal/diag"
	"clinectl/internal/doctor"
	"clinectl/internal/servers"
	"clinectl/internal/ui"
)

// Setup is one run of clinectl setup.
type Setup struct {
	Manager servers.Manager
	Doctor  doctor.Doctor

	Skip, Include []string // the names of parts
	NoVerify      bool
	Show          func(Proposal) // prints the plan, before the question
}

// Proposal is what setup means to do, and what that gains.
type Proposal struct {
	Parts []Part `json:"parts"`
	Gain
	Left []servers.Left `json:"left"` // the servers that would fare worse, and stay as they are
}

// Done is the result of a setup.
type Done struct {
	Proposal
	servers.Result
	Changed  bool           // anything at all, if only the choices for later servers
	Problems []diag.Finding // the errors that doctor still finds
}

// Run examines the machine, shows the plan, asks once, and makes it as one command.
func (s Setup) Run(ctx context.Context) (Done, error) {
	saved, err := servers.ReadChoices(s.Manager.Env)
	if err != nil {
		return Done{}, err
	}
	chosen, err := s.firstSelection(saved)
	if err != nil {
		return Done{}, err
	}
	planned, err := s.plan(ctx, chosen, saved, false)
	if err != nil {
		return Done{}, err
	}
	s.Show(planned.Proposal)
	if !planned.changesAnything() {
		return s.finish(ctx, Done{Proposal: planned.Proposal})
	}
	differs, err := s.ask(ctx, planned, chosen)
	if err != nil {
		return Done{}, err
	}
	if differs || planned.plan.Unstarted() && !s.Manager.DryRun {
		if planned, err = s.plan(ctx, chosen, saved, true); err != nil {
			return Done{}, err
		}
	}
	return s.commit(ctx, planned)
}

// firstSelection starts from what the person chose last time, and lays the flags over that.
func (s Setup) firstSelection(saved servers.Choices) (selection, error) {
	chosen := selection{}
	for _, part := range saved.Skipped {
		chosen[part] = false
	}
	if err := chosen.set(s.Include, true); err != nil {
		return nil, err
	}
	return chosen, chosen.set(s.Skip, false)
}

// ask gets the person's yes. On a terminal they can untick parts; it reports whether they did.
func (s Setup) ask(ctx context.Context, planned *planner, chosen selection) (differs bool, err error) {
	if !s.Manager.MayAgree(servers.Preference) {
		question := servers.Question{Kind: servers.Consent, Explain: func() { s.showImports(planned, chosen) }}
		_, err := s.Manager.Ask(ctx, question)
		return false, err
	}
	menu := ui.Menu{
		Title: "Set Cline up like this?",
		Help:  "Untick what you do not want. clinectl undo takes all of it back.",
	}
	for _, part := range planned.Parts {
		menu.Options = append(menu.Options, ui.Option{Label: part.Name, Detail: part.Summary, Ticked: part.Chosen})
	}
	ticked, err := s.Manager.Prompter.SelectMany(ctx, menu)
	if err != nil {
		return false, err
	}
	if len(ticked) == 0 {
		return false, diag.Refuse("declined; nothing was changed")
	}
	imports := false
	for i, part := range planned.Parts {
		isTicked := slices.Contains(ticked, i)
		if isTicked != part.Chosen {
			chosen[part.Name] = isTicked
			differs = true
		}
		imports = imports || isTicked && isClient(part.Name)
	}
	if imports {
		_, err = s.Manager.Ask(ctx, servers.Question{
			Kind:    servers.Consent,
			Text:    "Let Cline run these servers?",
			Explain: func() { s.showImports(planned, chosen) },
		})
	}
	return differs, err
}

// showImports shows all that the chosen servers of other clients will run.
func (s Setup) showImports(planned *planner, chosen selection) {
	for _, offer := range planned.importable {
		for _, server := range offer.Servers {
			if chosen.has(offer.Client.Name) {
				s.Manager.Prompter.Show(s.Manager.Review(server, nil))
			}
		}
	}
}

func (s Setup) commit(ctx context.Context, planned *planner) (Done, error) {
	if !s.Manager.DryRun {
		if err := planned.fixes.Tidy(ctx); err != nil {
			return Done{}, err
		}
	}
	planned.plan.Checked = planned.checked
	planned.plan.Skipped = nil // the proposal names them
	result, err := s.Manager.Commit(ctx, planned.plan)
	if err != nil {
		return Done{}, err
	}
	return s.finish(ctx, Done{Proposal: planned.Proposal, Result: result, Changed: true})
}

// finish adds what is still wrong, so that setup never claims more than it has done.
func (s Setup) finish(ctx context.Context, done Done) (Done, error) {
	done.DryRun = s.Manager.DryRun
	if done.DryRun && done.Changed {
		return done, nil
	}
	report, err := s.Doctor.Examine(ctx)
	for _, finding := range report.Findings {
		if finding.Severity == diag.SeverityError {
			done.Problems = append(done.Problems, finding)
		}
	}
	return done, err
}

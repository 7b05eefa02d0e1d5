package servers

import (
	"context"
	"fmt"

	"clinectl/internal/diag"
)

// QuestionKind decides how a question is answered when nobody is asked:
//
//	            --yes   --dry-run     no terminal
//	Consent     yes     yes           an error
//	Permission  yes     yes           no
//	Offer       yes     as without    no
//	Preference  no      no            no
//	Risk        no      no            no
type QuestionKind int

// The kinds of question.
const (
	// Consent is a question without whose yes the command cannot go on.
	Consent QuestionKind = iota
	// Permission lets clinectl set something up that the change needs.
	Permission
	// Offer is a safe improvement that the person did not ask for.
	Offer
	// Preference has two good answers. A script keeps what Cline does by itself.
	Preference
	// Risk shares a secret, widens a scope or deletes the only copy of something.
	// Only a person who has read it can say yes.
	Risk
)

// Question is something that a person answers with yes or no.
type Question struct {
	Kind QuestionKind
	Text string
	// Explain shows what the person needs to know first. It may be nil. For a Consent it is always
	// called, and for the other kinds only if the answer can be yes.
	Explain func()
	// OnYes puts the answer into the plan. It may be nil.
	OnYes func()
	// Unasked says what follows from a no that nobody gave. It may be nil.
	Unasked func()
	// Starts names the servers that nothing may start until the person has agreed.
	Starts []string
}

// Ask gets the answer to a question, from the person or from the flags.
// A Consent that is not given is an error.
func (m Manager) Ask(ctx context.Context, question Question) (bool, error) {
	agreed, err := m.answer(ctx, question)
	if agreed && question.OnYes != nil {
		question.OnYes()
	}
	return agreed, err
}

func (m Manager) answer(ctx context.Context, question Question) (bool, error) {
	if !m.MayAgree(question.Kind) && question.Kind != Consent {
		if question.Unasked != nil {
			question.Unasked()
		}
		return false, nil
	}
	if question.Explain != nil {
		question.Explain()
	}
	switch {
	case m.DryRun && question.Kind != Offer:
		return true, nil
	case question.Kind == Consent:
		err := m.Prompter.Consent(ctx, question.Text)
		return err == nil, err
	case m.Yes:
		return true, nil
	}
	return m.Prompter.Confirm(ctx, question.Text, question.Kind != Risk)
}

// MayAgree reports whether a question of this kind can get a yes in this run.
func (m Manager) MayAgree(kind QuestionKind) bool {
	switch kind {
	case Preference, Risk:
		return m.Prompter.CanAsk() && !m.DryRun
	case Offer:
		return m.Prompter.CanAsk() || m.Yes
	default:
		return m.Prompter.CanAsk() || m.Yes || m.DryRun
	}
}

// askAll asks the plan's questions in their order. It comes before anything is started.
func (m Manager) askAll(ctx context.Context, plan *Plan) error {
	if plan.sync != nil {
		plan.Questions = append(plan.Questions, m.syncQuestions(plan.sync)...)
	}
	for _, question := range plan.Questions {
		if _, err := m.Ask(ctx, question); err != nil {
			return err
		}
		if m.DryRun { // it assumes the yes, which is enough for a preview but not for a start
			plan.awaitingConsent = append(plan.awaitingConsent, question.Starts...)
		}
	}
	return nil
}

func (m Manager) say(format string, args ...any) {
	m.Prompter.Say(diag.Plain.Of(fmt.Sprintf(format, args...)))
}

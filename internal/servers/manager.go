// Package servers saves, changes and removes MCP servers. Every command builds a Request,
// and every request takes the same steps:
//
//	load → plan → ask → check → commit → derive
//
// Only Commit writes.
package servers

import (
	"context"

	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/servers/project"
	"clinectl/internal/store"
	"clinectl/internal/ui"
	"clinectl/platform"
)

// Manager holds what is the same for every change that one command makes.
type Manager struct {
	Env platform.Env
	store.Command
	Prompter Prompter

	File, Target string // either one narrows the command to a single settings file
	Yes          bool   // --yes was given
	// Config reads what the project has decided about findings.
	Config func() (lint.Config, error)
}

// Prompter asks the person who runs the command, and shows them things.
type Prompter interface {
	// CanAsk reports whether Confirm, Input and SelectMany may be called.
	CanAsk() bool
	Confirm(ctx context.Context, question string, preset bool) (bool, error)
	Input(ctx context.Context, question ui.Question) (string, error)
	SelectMany(ctx context.Context, menu ui.Menu) ([]int, error)
	// Consent returns an error unless the person agrees, at a prompt or by --yes.
	Consent(ctx context.Context, question string) error
	// Secret reads a value from a prompt or, if InIsTerminal is false, from stdin.
	Secret(ctx context.Context, name string) (string, error)
	Stdin(ctx context.Context) ([]byte, error)
	InIsTerminal() bool

	Progress(label string) (stop func())
	Show(Review)
	ShowDiff(diff string)
	Say(text diag.Styled)
	Warn(message, hint string)
	Report([]diag.Finding)
}

// Unattended returns the manager for a command that keeps running after the person has turned
// away. Their --yes covered only what was there when they typed it.
func (m Manager) Unattended() Manager {
	m.Prompter = absent{m.Prompter}
	m.Yes = false
	return m
}

type absent struct{ Prompter }

func (absent) CanAsk() bool { return false }

func (absent) Consent(context.Context, string) error {
	return diag.Refuse("this needs your consent; nothing was changed")
}

// MayStart refuses to start the servers of a --file that belongs to a project, because only
// sync gets consent for those.
func (m Manager) MayStart() error {
	if m.File == "" || !project.IsFile(m.Env.Abs(m.File)) {
		return nil
	}
	const message = "%s is a project's file, " +
		"and clinectl starts its servers only once you have accepted them"
	return diag.Refuse(message, m.File).
		WithHint("review them with clinectl mcp sync, then run this without --file")
}

// Save takes a request through all the steps.
func (m Manager) Save(ctx context.Context, request Request) (Result, error) {
	plan, err := m.Plan(ctx, request)
	if err != nil {
		return Result{}, m.hideInError(request.Hidden, err)
	}
	return m.apply(ctx, plan)
}

// apply takes a plan through the remaining steps.
func (m Manager) apply(ctx context.Context, plan *Plan) (Result, error) {
	if err := m.askAll(ctx, plan); err != nil {
		return Result{}, err
	}
	if err := m.Check(ctx, plan); err != nil {
		return Result{}, err
	}
	return m.Commit(ctx, plan)
}

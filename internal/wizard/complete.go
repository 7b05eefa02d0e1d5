package wizard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/servers"
	"clinectl/internal/servers/draft"
	"clinectl/internal/ui"
)

// complete asks for a draft's name and blanks, and puts the server among the answers. Back says whether there is a step to go back to.
func (w *wizard) complete(ctx context.Context, d draft.Draft, back bool) error {
	named := w.answers.Server.Name != ""
	w.answers.Server = d.Server
	if err := w.askName(ctx, named, back); err != nil {
		return err
	}
	d.Server.Name = w.answers.Server.Name
	return w.fill(ctx, w.referToSecrets(d), back)
}

// fill asks for a draft's blanks, and puts the server among the answers.
func (w *wizard) fill(ctx context.Context, d draft.Draft, back bool) error {
	inputs, err := w.chooseInputs(ctx, d.Inputs, back)
	if err != nil {
		return err
	}
	values := map[string]string{}
	for _, in := range inputs {
		value, err := w.askInput(ctx, in, back)
		if err != nil {
			return err
		}
		if value != "" {
			values[in.ID] = value
		}
	}
	w.answers.Server, w.answers.Hidden = d.Fill(values), slices.Concat(w.answers.Hidden, d.Secrets(values))
	return nil
}

// askName gets a name that is free, or consent to replace the server that has it. A given name is asked for only if it is taken.
func (w *wizard) askName(ctx context.Context, given, back bool) (err error) {
	name := w.answers.Server.Name
	if !given && host.HashesEveryTool(name) {
		name = draft.PlainName(name)
	}
	for ask := !given || config.ValidateName(name) != nil; ; ask = true {
		if ask {
			name, err = w.Input(ctx, ui.Question{
				Title: "Name", Help: "Cline puts it before each tool's name, so keep it short and plain.",
				Preset: w.freeName(name), Check: config.ValidateName, Back: back,
			})
		}
		usable := w.mayUse(name)
		if err == nil && !usable {
			usable, err = w.Confirm(ctx, fmt.Sprintf("Cline already has a server named %s. Replace it?", name), false)
			if usable {
				w.replaces = name
			}
		}
		if err != nil {
			return err
		}
		if usable {
			w.answers.Server.Name = name
			w.answers.Force = w.given.Force || name == w.replaces
			return nil
		}
	}
}

func (w *wizard) mayUse(name string) bool {
	return w.given.Force || name == w.replaces || !slices.Contains(w.taken, name)
}

func (w *wizard) freeName(name string) string {
	free := name
	for n := 2; !w.mayUse(free); n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

// chooseInputs returns the required inputs, and those of the others that the person wants to set.
func (w *wizard) chooseInputs(ctx context.Context, inputs []draft.Input, back bool) ([]draft.Input, error) {
	var chosen, optional []draft.Input
	menu := ui.Menu{Title: "Set any of these optional values?", Back: back}
	for _, in := range inputs {
		if in.Required {
			chosen = append(chosen, in)
		} else {
			optional = append(optional, in)
			menu.Options = append(menu.Options, ui.Option{Label: in.ID, Detail: in.Description})
		}
	}
	if len(optional) == 0 {
		return chosen, nil
	}
	ticked, err := w.SelectMany(ctx, menu)
	for _, i := range ticked {
		chosen = append(chosen, optional[i])
	}
	return chosen, err
}

func (w *wizard) askInput(ctx context.Context, in draft.Input, back bool) (string, error) {
	if len(in.Choices) > 0 {
		choices := slices.Clone(in.Choices)
		if i := slices.Index(choices, in.Default); i > 0 {
			choices[0], choices[i] = choices[i], choices[0]
		}
		menu := ui.Menu{Title: in.ID, Help: in.Description, Back: back}
		for _, value := range choices {
			menu.Options = append(menu.Options, ui.Option{Label: value})
		}
		chosen, err := w.Select(ctx, menu)
		return choices[chosen], err
	}
	question := ui.Question{Title: in.ID, Help: in.Description, Preset: in.Default, Hidden: in.Secret, Back: back}
	switch {
	case in.Original != "": // it may only look like a placeholder
		question.Help = strings.TrimSpace(in.Description + "\nEnter alone leaves it as it is.")
	case in.Required && in.Default == "":
		question.Check = ui.Required
	}
	value, err := w.Input(ctx, question)
	if !in.Secret {
		value = servers.ExpandHome(w.Env, value)
	}
	return cmp.Or(value, in.Default), err
}

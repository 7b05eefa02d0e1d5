// Package repoinit does the work of `clinectl init`. What is already in the repository stays as it is.
package repoinit

import (
	"context"

	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/skillops"
	"clinectl/scaffold"
)

// Init is one run of the command.
type Init struct {
	Skills  skillops.Manager
	Servers servers.Manager
	// Ask settles the parts that the repository lacks and the options leave open. It is called only if the person can be asked.
	Ask func(ctx context.Context, has Repository, options *Options) error
}

// Options are the parts to add.
type Options struct {
	Skill, Description string // no skill if Skill is empty
	NoHook, NoCI       bool
	Fix                bool            // the hook repairs as well
	NPM                bool            // the hook and CI use the project's npm dependency
	Origin             scaffold.Origin // an empty Rev is looked up
	Adopt              bool            // take over what other tools keep here, without asking
}

func (o Options) hookID() string {
	if o.Fix {
		return scaffold.FixHook
	}
	return scaffold.LintHook
}

// Result is a repository that has been set up.
type Result struct {
	skillops.Result
	Next      []string   // what is left for the person to do
	Adoptions []Adoption // for Adopt
}

// SetUp adds the parts that the repository lacks, as one undoable command.
func (i Init) SetUp(ctx context.Context, options Options) (Result, error) {
	root, ok := i.Skills.Env.ProjectRoot()
	if !ok {
		return Result{}, diag.Refuse("the home folder is not a project; nothing was changed").
			WithHint("run this in a repository, or name one with -C DIR")
	}
	if err := checkOrigin(options.Origin); err != nil {
		return Result{}, err
	}
	repository := inspect(root)
	if i.Skills.Prompter.CanAsk() {
		if err := i.Ask(ctx, repository, &options); err != nil {
			return Result{}, err
		}
	}
	planned, err := i.plan(ctx, repository, options)
	if err != nil {
		return Result{}, err
	}
	done, err := i.Skills.Apply(ctx, planned.changes...)
	if err != nil {
		return Result{}, err
	}
	result := Result{done, planned.next, i.adoptions(repository)}
	if !options.Adopt && !i.Skills.Prompter.CanAsk() {
		for _, adoption := range result.Adoptions {
			result.Next = append(result.Next, adoption.offer+": clinectl init --adopt")
		}
	}
	return result, nil
}

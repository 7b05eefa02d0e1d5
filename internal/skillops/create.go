package skillops

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/lint"
	"clinectl/internal/store"
	"clinectl/scaffold"
	"clinectl/skills"
)

// NewOptions describe a new skill.
type NewOptions struct {
	Name, Description, Template string
	Global                      bool
	// Ask fills in what is missing. It is called only if the person can be asked.
	Ask func(ctx context.Context, options *NewOptions, checkName func(string) error) error
}

// Created is a new skill.
type Created struct {
	Result
	Name, Path   string
	EditCommand  string
	IndexCommand string // empty if there is an index
}

// New creates a skill that passes lint --strict.
func (m Manager) New(ctx context.Context, options NewOptions) (Created, error) {
	skillsDir, err := m.skillsDir(options.Global)
	if err != nil {
		return Created{}, err
	}
	if err := skills.CheckName(options.Name); options.Name != "" && err != nil {
		return Created{}, diag.Usage("%w", err)
	}
	if m.Prompter.CanAsk() && (options.Name == "" || options.Description == "") {
		err := options.Ask(ctx, &options, func(name string) error {
			if _, err := os.Lstat(skillsDir.Folder(name)); err == nil && name != "" {
				return fmt.Errorf("%s already exists", m.Env.Short(skillsDir.Folder(name)))
			}
			return skills.CheckName(name)
		})
		if err != nil {
			return Created{}, err
		}
	}
	change, findings, err := m.PlanNew(options)
	if err != nil {
		return Created{}, err
	}
	result, err := m.Apply(ctx, change)
	if err != nil {
		return Created{}, err
	}
	folder := skillsDir.Folder(options.Name)
	result.Findings = findings
	result.Notes = m.shadowNotes(folder)
	created := Created{Result: result, Name: options.Name, Path: filepath.Join(folder, host.SkillFileName)}
	created.EditCommand = skillsDir.Command("edit", options.Name)
	if index := m.indexOf(skillsDir); index.Read() == nil {
		created.IndexCommand = index.Command()
	}
	return created, nil
}

// PlanNew checks the options, and lints the skill that they would give. It asks nothing.
func (m Manager) PlanNew(options NewOptions) (store.Change, []diag.Finding, error) {
	skill, err := m.scaffold(options)
	if err != nil {
		return store.Change{}, nil, err
	}
	tree, err := skill.Tree()
	if err != nil {
		return store.Change{}, nil, err
	}
	linter, err := m.linter()
	if err != nil {
		return store.Change{}, nil, err
	}
	findings := linter.CheckPlanned(lint.PlannedSkill{Folder: skill.Folder, Tree: tree})
	if diag.Fails(findings, true) {
		refusal := diag.Refuse("the new skill would not pass lint --strict; nothing was changed").
			WithHint("change the description or the template")
		return store.Change{}, nil, diag.Explained{Err: refusal, Findings: findings}
	}
	return skill.Change(), findings, nil
}

func (m Manager) scaffold(options NewOptions) (scaffold.Skill, error) {
	if err := options.check(); err != nil {
		return scaffold.Skill{}, err
	}
	skillsDir, err := m.skillsDir(options.Global)
	if err != nil {
		return scaffold.Skill{}, err
	}
	template, err := scaffold.FindSkillTemplate(m.Env, cmp.Or(options.Template, scaffold.DefaultSkillTemplate))
	return scaffold.Skill{
		Folder:      skillsDir.Folder(options.Name),
		Scope:       skillsDir.Scope,
		Description: options.Description,
		Template:    template,
	}, err
}

func (o NewOptions) check() error {
	switch {
	case o.Name == "":
		return diag.Usage("NAME is missing").WithHint("give it, as in: clinectl skill new NAME --description TEXT")
	case o.Description == "":
		return diag.Usage("--description is missing").WithHint("say what the skill does and when to use it: --description TEXT")
	}
	if err := cmp.Or(skills.CheckName(o.Name), CheckDescription(o.Description)); err != nil {
		return diag.Usage("%w", err)
	}
	return nil
}

// CheckDescription says why a skill cannot have this description, if it cannot.
func CheckDescription(text string) error { return skills.CheckField("description", text) }

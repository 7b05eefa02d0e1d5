package repoinit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/project"
	"clinectl/internal/skillops"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
	"clinectl/platform"
	"clinectl/scaffold"
)

// The files, from the project root.
const (
	hookFile     = ".pre-commit-config.yaml"
	workflowsDir = ".github/workflows"
	workflowFile = workflowsDir + "/clinectl.yml"
)

// Repository is a project, and which parts of the set-up it has.
type Repository struct {
	Root                      string
	HasSkills, HasHook, HasCI bool
	HasPackage                bool // clinectl is among its npm dependencies
}

// inspect looks at the project in root. A file that cannot be read counts as lacking its part; the plan says why.
func inspect(root string) Repository {
	r := Repository{Root: root}
	r.HasSkills = slices.ContainsFunc(host.ProjectSkillFolders, func(f host.SkillFolder) bool { return platform.Exists(r.path(f.Path)) })
	manifest, _ := platform.ReadFile(r.path("package.json"))
	r.HasPackage = gjson.GetBytes(bom.Trim(manifest), "*ependencies.clinectl").Exists()
	if data, err := platform.ReadFile(r.path(hookFile)); err == nil {
		config, err := parseHookConfig(data)
		r.HasHook = err == nil && config.hasHook()
	}
	workflows, _ := fs.Glob(os.DirFS(root), workflowsDir+"/*.y*ml") // the pattern is valid
	for _, name := range workflows {
		data, _ := platform.ReadFile(r.path(name))
		r.HasCI = r.HasCI || runsLint(string(data))
	}
	return r
}

func (r Repository) path(name string) string { return filepath.Join(r.Root, filepath.FromSlash(name)) }

// runsLint reports whether a script runs clinectl's linter outside its comments.
func runsLint(script string) bool {
	for line := range strings.Lines(script) {
		if code, _, _ := strings.Cut(line, "#"); strings.Contains(code, "clinectl lint") || strings.Contains(code, "clinectl skill lint") {
			return true
		}
	}
	return false
}

// plan is the changes that set a repository up, and what is then left for the person to do.
type plan struct {
	changes []store.Change
	next    []string
}

func (p *plan) add(change store.Change, next string) {
	p.changes, p.next = append(p.changes, change), append(p.next, next)
}

// plan plans the parts of o that the repository lacks.
func (i Init) plan(ctx context.Context, r Repository, o Options) (p plan, _ error) {
	if (o.Skill == "") != (o.Description == "") {
		return p, diag.Usage("a first skill needs both --skill NAME and --description TEXT")
	}
	if err := r.checkLinks(o); err != nil {
		return p, err
	}
	if !platform.Exists(r.path(project.FileName)) {
		p.add(create(r.path(project.FileName), "{\n  \"mcpServers\": {}\n}\n"), "Share a server: clinectl mcp add --project")
	}
	if o.Skill != "" {
		change, _, err := i.Skills.PlanNew(skillops.NewOptions{Name: o.Skill, Description: o.Description})
		if err != nil {
			return p, err
		}
		if !platform.Exists(r.path(skillsrc.ProjectDir + "/" + o.Skill)) {
			p.add(change, "Write the skill: clinectl skill edit "+o.Skill)
		}
	}
	p.addLinting(ctx, r, o)
	return p, ctx.Err() // or an interrupted git would pass for one that cannot read the repository
}

func (r Repository) needsHook(o Options) bool { return !o.NoHook && !r.HasHook }

func (r Repository) needsCI(o Options) bool { return !o.NoCI && !r.HasCI }

// addLinting plans the hook and the workflow.
func (p *plan) addLinting(ctx context.Context, r Repository, o Options) {
	needsEither := r.needsHook(o) || r.needsCI(o)
	if o.Origin.URL != "" && o.Origin.Rev == "" && needsEither {
		var found bool
		o.Origin.Rev, found = headOf(ctx, o.Origin.URL)
		if !found {
			o.Origin.Rev = "HEAD"
			p.next = append(p.next, "Pin clinectl: git could not read "+o.Origin.URL+
				", so the revision is HEAD. Replace it with a tag or commit.")
		}
	}
	o.Origin.NPM = o.NPM || r.HasPackage
	hook := scaffold.HookRepo(o.hookID(), o.Origin)
	workflow := scaffold.Workflow(o.Origin)
	switch {
	case o.Origin.URL != "":
		if !o.NoHook && r.HasHook || !o.NoCI && r.HasCI {
			p.next = append(p.next, "Check where the hook and CI get clinectl from: --repo-url does not change those that exist.")
		}
	case o.Origin.NPM:
		if !r.HasPackage && needsEither {
			p.next = append(p.next, "Add clinectl's npm tarballs to the project's dev dependencies")
		}
	case r.needsCI(o):
		p.next = append(p.next, "Put clinectl on the CI runner's PATH: see "+workflowFile)
	}
	if r.needsHook(o) {
		p.add(r.addHook(hook), "Turn the hook on, in each clone: pre-commit install")
	}
	if r.needsCI(o) {
		p.changes = append(p.changes, r.addWorkflow(workflow))
	}
}

// checkLinks refuses a repository in which a file that o would write lies behind a link that leads out of it.
func (r Repository) checkLinks(o Options) error {
	paths := []string{r.path(project.FileName)}
	if o.Skill != "" {
		paths = append(paths, r.path(skillsrc.ProjectDir))
	}
	if r.needsCI(o) {
		paths = append(paths, r.path(workflowFile))
	}
	if r.needsHook(o) {
		paths = append(paths, r.path(hookFile))
	}
	return store.CheckInside(r.Root, paths...)
}

// create plans a file, unless it is there by then.
func create(path, text string) store.Change {
	return store.EditFile(path, func(old []byte) ([]byte, error) {
		if old != nil {
			return old, nil
		}
		return []byte(text), nil
	})
}

func (r Repository) addHook(item string) store.Change {
	path := r.path(hookFile)
	return store.EditFile(path, func(old []byte) (data []byte, err error) {
		config, err := parseHookConfig(old)
		if err == nil && config.hasHook() {
			return old, nil
		}
		if err == nil {
			data, err = config.withRepo(item)
		}
		switch {
		case errors.Is(err, errLayout):
			return nil, diag.Refuse("cannot add the hook to %s: %w; nothing was changed. The item for its repos is:\n%s", path,
				err, listItem("- ", item)).
				WithHint("add that by hand, then run the command again")
		case err != nil:
			return nil, diag.Refuse("cannot add the hook to %s: %w; nothing was changed", path, err).
				WithHint("fix the file, or leave it alone with: clinectl init --no-hook")
		}
		return data, nil
	})
}

func (r Repository) addWorkflow(workflow string) store.Change {
	path := r.path(workflowFile)
	return store.EditFile(path, func(old []byte) ([]byte, error) {
		switch {
		case runsLint(string(old)):
			return old, nil
		case len(old) > 0:
			return nil, diag.Refuse("%s exists and does not run clinectl lint; nothing was changed", path).
				WithHint(`add the step "run: clinectl lint --format github" to it, or leave it alone with: clinectl init --no-ci`)
		}
		return []byte(workflow), nil
	})
}

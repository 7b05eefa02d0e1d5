// Package repoinit plans what `clinectl init` adds to a repository. What is already there stays as it is.
package repoinit

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers/project"
	"clinectl/internal/store"
	"clinectl/platform"
	"clinectl/scaffold"
)

// The files, from the project root.
const (
	skillsDir    = ".cline/skills"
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

// Inspect looks at the project in root. A file that cannot be read counts as lacking its part; Plan says why.
func Inspect(root string) Repository {
	r := Repository{Root: root}
	r.HasSkills = slices.ContainsFunc(host.ProjectSkillFolders, func(f host.SkillFolder) bool { return platform.Exists(r.path(f.Path)) })
	manifest, _ := platform.ReadFile(r.path("package.json"))
	r.HasPackage = gjson.GetBytes(bytes.TrimPrefix(manifest, []byte(bom)), "*ependencies.clinectl").Exists()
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

// Options are the parts to add.
type Options struct {
	Skill, Description string // no skill if Skill is empty
	Hook               string // a hook's id, or empty for none
	CI                 bool
	NPM                bool            // the hook and CI use the project's npm dependency
	Origin             scaffold.Origin // an empty Rev is looked up
}

// Plan is the changes that set a repository up, and what is then left for the person to do.
type Plan struct {
	Changes []store.Change
	Next    []string
}

// Plan plans the parts of o that the repository lacks.
func (r Repository) Plan(ctx context.Context, o Options) Plan {
	var p Plan
	addHook, addCI := o.Hook != "" && !r.HasHook, o.CI && !r.HasCI
	if !platform.Exists(r.path(project.FileName)) {
		p.add(create(r.path(project.FileName), "{\n  \"mcpServers\": {}\n}\n"), "Share a server: clinectl mcp add --project")
	}
	if folder := r.path(skillsDir + "/" + o.Skill); o.Skill != "" && !platform.Exists(folder) {
		skill := scaffold.Skill{Folder: folder, Scope: platform.ScopeProject, Description: o.Description}
		p.add(skill.Change(), "Write the skill: clinectl skill edit "+o.Skill)
	}
	if o.Origin.URL != "" && o.Origin.Rev == "" && (addHook || addCI) {
		var found bool
		if o.Origin.Rev, found = headOf(ctx, o.Origin.URL); !found {
			o.Origin.Rev = "HEAD"
			p.Next = append(p.Next, "Pin clinectl: git could not read "+o.Origin.URL+
				", so the revision is HEAD. Replace it with a tag or commit.")
		}
	}
	if o.Origin.URL != "" && (o.Hook != "" && r.HasHook || o.CI && r.HasCI) {
		p.Next = append(p.Next, "Check where the hook and CI get clinectl from: --repo-url does not change those that exist.")
	}
	hook, workflow := scaffold.HookRepo(o.Hook, o.Origin), scaffold.Workflow(o.Origin)
	switch {
	case o.Origin.URL != "":
	case o.NPM || r.HasPackage:
		if hook, workflow = scaffold.NPMHookRepo(o.Hook), scaffold.NPMWorkflow(); !r.HasPackage && (addHook || addCI) {
			p.Next = append(p.Next, "Add clinectl's npm tarballs to the project's dev dependencies")
		}
	case addCI:
		p.Next = append(p.Next, "Put clinectl on the CI runner's PATH: see "+workflowFile)
	}
	if addHook {
		p.add(r.addHook(hook), "Turn the hook on, in each clone: pre-commit install")
	}
	if addCI {
		p.Changes = append(p.Changes, r.addWorkflow(workflow))
	}
	return p
}

// CheckLinks refuses a repository in which a file that o would write lies behind a link that leads out of it.
func (r Repository) CheckLinks(o Options) error {
	paths := []string{r.path(project.FileName)}
	for name, written := range map[string]bool{skillsDir: o.Skill != "", hookFile: o.Hook != "" && !r.HasHook, workflowFile: o.CI &&
		!r.HasCI} {
		if written {
			paths = append(paths, r.path(name))
		}
	}
	slices.Sort(paths)
	return store.CheckInside(r.Root, paths...)
}

func (p *Plan) add(change store.Change, next string) {
	p.Changes, p.Next = append(p.Changes, change), append(p.Next, next)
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
				WithHint("mend the file, or leave it alone with: clinectl init --no-hook")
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

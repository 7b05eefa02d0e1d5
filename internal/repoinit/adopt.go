package repoinit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/servers"
	"clinectl/internal/servers/live"
	"clinectl/internal/servers/project"
	"clinectl/internal/skillops"
	"clinectl/internal/skillops/skillsrc"
	"clinectl/internal/store"
	"clinectl/platform"
)

// othersServers is where other clients keep a project's servers.
const othersServers = ".mcp.json"

// Adoption takes over what another tool keeps in the repository. That tool's files go on working.
type Adoption struct {
	offer string
	run   func(context.Context, Printer) error
}

// Printer shows the result of each adoption, which is a command of its own, before the next is offered.
type Printer interface {
	Imported(servers.Imported) error
	Linked(result skillops.Result, count int)
	Pinned(skillops.Installed) error
}

func (i Init) adoptions(r Repository) (all []Adoption) {
	if names := r.unsharedServers(); len(names) > 0 {
		offer := fmt.Sprintf("Share the %s of %s with Cline", diag.Count(len(names), "server"), othersServers)
		all = append(all, Adoption{offer, func(ctx context.Context, printer Printer) error {
			options := servers.ImportOptions{Source: r.path(othersServers)}
			options.Scope = servers.Project
			options.NoVerify = true
			imported, err := i.Servers.Import(ctx, options)
			if err != nil {
				return err
			}
			return printer.Imported(imported)
		}})
	}
	if links := r.linkSkills(); len(links) > 0 {
		offer := "Give the extension the " + diag.Count(len(links), "skill") + " of .claude/skills"
		all = append(all, Adoption{offer, func(ctx context.Context, printer Printer) error {
			linked, err := i.Skills.Apply(ctx, links...)
			if err == nil {
				printer.Linked(linked, len(links))
			}
			return err
		}})
	}
	skillsDir, _ := skillsrc.ProjectSkillsDir(i.Skills.Env) // SetUp has found the project
	if len(i.Skills.Unadopted(skillsDir)) > 0 {
		all = append(all, Adoption{"Pin the skills of " + skillsrc.ForeignLock, func(ctx context.Context, printer Printer) error {
			pinned, err := i.Skills.Add(ctx, skillops.AddOptions{Source: r.path(skillsrc.ForeignLock)})
			if err != nil {
				return err
			}
			return printer.Pinned(pinned)
		}})
	}
	return all
}

// Adopt runs all the adoptions, or else asks about each where it can. --yes alone fetches and accepts nothing.
func (i Init) Adopt(ctx context.Context, adoptions []Adoption, all bool, printer Printer) (err error) {
	person := i.Skills.Prompter
	for _, adoption := range adoptions {
		agreed := all
		if !all && person.CanAsk() {
			agreed, err = person.Confirm(ctx, adoption.offer+"?", true)
		}
		if agreed {
			err = adoption.run(ctx, printer)
		}
		if refusal, ok := errors.AsType[*diag.Error](err); ok && refusal.Exit == diag.ExitRefused && !all {
			// The other offers do not depend on this one.
			person.Warn("this part is skipped: "+err.Error(), cmp.Or(refusal.Hint, "to be asked again, run: clinectl init"))
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unsharedServers returns the servers of othersServers that the project's file lacks.
func (r Repository) unsharedServers() []string {
	names := func(file string) []string {
		data, _ := platform.ReadFile(r.path(file))
		if doc := config.ParseLeniently(data); doc != nil {
			return live.Files{{Doc: doc}}.Names()
		}
		return nil
	}
	shared := names(project.FileName)
	return slices.DeleteFunc(names(othersServers), func(name string) bool { return slices.Contains(shared, name) })
}

// linkSkills plans a link in .agents/skills, which every host reads, to each skill that only .claude/skills has.
func (r Repository) linkSkills() (changes []store.Change) {
	const from, to = ".claude/skills/", ".agents/skills/"
	toRoot := filepath.Join("..", "..")
	if dir, err := filepath.EvalSymlinks(r.path(to)); err == nil { // a link starts where its folder really lies
		root, _ := filepath.EvalSymlinks(r.Root)
		toRoot, _ = filepath.Rel(dir, root) // one outside the project is refused below
	}
	entries, _ := os.ReadDir(r.path(from))
	for _, entry := range entries {
		name := entry.Name()
		isElsewhere := slices.ContainsFunc(host.ProjectSkillFolders, func(folder host.SkillFolder) bool {
			_, err := os.Lstat(r.path(folder.Path + "/" + name))
			return folder.Path+"/" != from && err == nil
		})
		if isElsewhere || !platform.Exists(r.path(from+name+"/"+host.SkillFileName)) {
			continue
		}
		changes = append(changes, store.EditTree(r.path(to+name), func(old store.Tree) (store.Tree, error) {
			if old != nil {
				return old, nil
			}
			return store.Link(filepath.Join(toRoot, from, name)), store.CheckInside(r.Root, r.path(to))
		}))
	}
	return changes
}

package lint

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"clinectl/internal/addons"
	"clinectl/internal/addons/hooks"
	"clinectl/internal/addons/instructions"
	"clinectl/internal/addons/plugins"
	"clinectl/internal/diag"
	"clinectl/skills"
)

// withPlaces returns a Linter that has looked up Cline's folders and the skill indexes, so that it need not for each file.
func (l Linter) withPlaces() Linter {
	if l.places == nil {
		l.places = addons.NewPlaces(l.Env)
		l.indexes = newIndexes(l.Env)
	}
	return l
}

// addonKind returns the kind of a file by the folder of Cline's that it lies in, or "".
func (l Linter) addonKind(file Input) diag.Kind {
	place, ok := l.places.Locate(file.Path)
	switch {
	case !ok:
	case place.Kind == diag.KindHook:
		ok = place.Inner != ""
	case place.Kind == diag.KindPlugin:
		ok = plugins.IsJudged(place)
	case file.inSkill && place.Inner == "" && skills.IsSupportingText(file.Path):
		ok = hasSkillFile(place.Root) && l.places.IsAtRoot(place.Folder) // else it is the skill's own page
	default:
		ok = instructions.IsJudged(place)
	}
	if !ok {
		return ""
	}
	return place.Kind
}

func (l Linter) addonFile(file Input) *addons.File {
	place, _ := l.places.Locate(file.Path)
	return &addons.File{Place: place, Path: file.Path, Data: file.Data, IsLink: file.isLink}
}

func checkInstructions(l Linter, file Input) result {
	judged := l.addonFile(file)
	item, verdicts := instructions.Check(l.places, judged)
	r := l.result(file, diag.File{Kind: file.Kind, Loads: verdicts}, judged.Findings...)
	item.Text = "" // a long run must not keep every file in memory
	r.item = &item
	r.root = judged.Place.Root
	return r
}

// brokenLink judges a rule, a workflow or a subagent that could not be read because its link leads nowhere.
func (l Linter) brokenLink(file Input, readErr error) (result, bool) {
	isInstructions := file.Kind == diag.KindRule || file.Kind == diag.KindWorkflow || file.Kind == diag.KindSubagent
	if !isInstructions || !errors.Is(readErr, fs.ErrNotExist) {
		return result{}, false
	}
	target, err := os.Readlink(file.Path)
	if err != nil {
		return result{}, false
	}
	skipped := diag.File{Kind: file.Kind, Loads: addons.Verdicts(nil)}
	return l.result(file, skipped, instructions.BrokenLink(file.Kind, target)), true
}

func checkHook(l Linter, file Input) result {
	judged := l.addonFile(file)
	var checked diag.File
	if verdicts := hooks.Check(l.places, judged); verdicts != nil {
		checked = diag.File{Kind: file.Kind, Loads: verdicts}
	}
	return l.result(file, checked, judged.Findings...)
}

func checkPlugin(l Linter, file Input) result {
	judged := l.addonFile(file)
	verdicts := plugins.Check(l.places, judged)
	return l.result(file, diag.File{Kind: file.Kind, Loads: verdicts}, judged.Findings...)
}

// markClashes adds to the results the rules, workflows and subagents that lose to another of their name.
func (l Linter) markClashes(results []result) {
	known := map[string]instructions.Item{}
	for _, r := range results {
		if r.item != nil {
			known[r.path] = *r.item
		}
	}
	type group struct {
		kind diag.Kind
		root string
	}
	clashes := map[group]map[string]instructions.Clash{}
	for i, r := range results {
		if r.item == nil {
			continue
		}
		key := group{r.file.Kind, r.root}
		if r.root == "" {
			key.root, _ = l.Env.ProjectRoot() // the person's own can lose to this project's
		}
		if clashes[key] == nil {
			items := instructions.Scan(l.rivalFolders(key.kind, key.root), known)
			clashes[key] = instructions.Clashes(l.Env, key.kind, items)
		}
		if clash, loses := clashes[key][r.path]; loses {
			reported := l.result(Input{Path: r.path, shown: r.file.Path}, r.file, clash.Finding)
			results[i].findings = append(results[i].findings, reported.findings...)
			maps.Copy(r.file.Loads, clash.Verdicts)
		}
	}
}

// rivalFolders leaves out the person's own folders when the result must be the same on every machine.
func (l Linter) rivalFolders(kind diag.Kind, root string) []addons.Folder {
	isLeftOut := func(folder addons.Folder) bool { return l.OwnOnly && folder.Root == "" }
	return slices.DeleteFunc(l.places.Folders(kind, root), isLeftOut)
}

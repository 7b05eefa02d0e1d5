// Package instructions reads rules, workflows and subagents as each Cline host does, and judges them.
package instructions

import (
	"path/filepath"
	"strings"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// Item is a rule, a workflow or a subagent. Where the hosts differ, it is what the CLI sees.
type Item struct {
	Path        string
	Name        string
	Description string // of a subagent
	Text        string // without the frontmatter
	Disabled    bool
	InProject   bool     // it is not the person's own
	HasPaths    bool     // its frontmatter ties it to some files
	Accepted    host.Set // the hosts that open and accept it; it may yet be disabled or replaced

	unchecked bool // the frontmatter is past clinectl's limits
}

// key is what two items must share for one to replace the other.
func (item Item) key() string { return strings.ToLower(item.Name) }

// Verdicts says which hosts give the item to the model, unless another of its name replaces it.
func (item Item) Verdicts() diag.Verdicts {
	loading := item.Accepted
	if item.Disabled {
		loading = loading.Without(host.UsesSharedRuleLoader)
	}
	verdicts := addons.Verdicts(loading)
	if item.unchecked {
		for _, h := range loading.Intersect(host.UsesSharedRuleLoader) {
			verdicts[string(h)] = diag.Unknown
		}
	}
	return verdicts
}

// Judge reads a file as it would be read from its own folder's root, and adds its findings to it.
func Judge(file *addons.File) Item {
	judge := judgeText
	if file.Place.Kind == diag.KindSubagent {
		judge = judgeSubagent
	}
	item := judge(file)
	item.InProject = file.Place.Root != ""
	return item
}

// Check is Judge with all that lint has to say of one file.
func Check(places *addons.Places, file *addons.File) (Item, diag.Verdicts) {
	item := Judge(file)
	if len(file.Place.Hosts) > 0 {
		file.CheckSafety()
	}
	gathering := gatheredBy(places, file)
	if places.CheckAtRoot(file, item.Accepted.Without(gathering)) {
		return item, item.Verdicts()
	}
	return item, addons.Verdicts(item.Accepted.Intersect(gathering))
}

const agentsFile = "AGENTS.md"

// gatheredBy returns the hosts that add a package's AGENTS.md to that of the project's root.
func gatheredBy(places *addons.Places, file *addons.File) host.Set {
	if file.Place.Inner != "" || filepath.Base(file.Path) != agentsFile || places.IsAtRoot(file.Place.Folder) {
		return nil
	}
	there := places.Env
	there.Dir = file.Place.Root
	if root, ok := there.ProjectRoot(); ok && platform.Exists(filepath.Join(root, agentsFile)) {
		return host.ReadsWholeRuleTree
	}
	return nil
}

// IsJudged reports whether a file at this place is one that a host reads, or was meant to read.
func IsJudged(place addons.Place) bool {
	name := filepath.Base(place.Inner)
	switch {
	case place.Inner == "":
		return isSingleFile(place.Path)
	case name == ".DS_Store" || name == "Thumbs.db" || name == "desktop.ini" || name == ".gitkeep":
		return false
	case place.OtherAgent:
		return filepath.Ext(name) == ".mdc"
	case place.Kind == diag.KindSubagent:
		return isYAML(name) || isMarkdown(name) && !isReadme(name)
	}
	return isMeantAsText(name) || place.Hosts.Overlaps(host.ReadsWholeRuleTree)
}

// isSingleFile tells the places that may be a file from those that must be a folder.
func isSingleFile(path string) bool {
	name := filepath.Base(path)
	return isMarkdown(name) || strings.HasPrefix(name, ".") && strings.HasSuffix(name, "rules")
}

// extension is Node's extname in lower case: the dot that starts a name does not count.
func extension(name string) string {
	return strings.ToLower(filepath.Ext(strings.TrimPrefix(name, ".")))
}

func stem(name string) string { return name[:len(name)-len(extension(name))] }

func isMarkdown(name string) bool {
	ext := extension(name)
	return ext == ".md" || ext == ".markdown" || ext == ".txt"
}

func isYAML(name string) bool { return extension(name) == ".yaml" || extension(name) == ".yml" }

func isReadme(name string) bool { return strings.EqualFold(stem(name), "readme") }

// isMeantAsText is true of the names under which people save instructions.
func isMeantAsText(name string) bool {
	switch extension(name) {
	case ".mdc", ".mdx", ".rule", ".rules", ".clinerules":
		return true
	case "":
		return !strings.HasPrefix(name, ".") && name != "LICENSE" || strings.HasSuffix(name, "rules")
	}
	return isMarkdown(name)
}

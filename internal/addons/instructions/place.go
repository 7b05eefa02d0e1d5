package instructions

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/skillops/skillindex"
	"clinectl/platform"
)

// checkPlace returns the hosts that open a rule or a workflow, and says why the others do not.
func checkPlace(file *addons.File) host.Set {
	place := file.Place
	if place.OtherAgent {
		return checkOtherAgent(file)
	}
	readers := place.Hosts
	name := path.Base(place.Inner)
	flat := readers.Intersect(host.UsesSharedRuleLoader)
	switch {
	case place.Inner == "":
	case strings.Contains(place.Inner, "/"):
		message := "the file lies in a subfolder, so it is not read by " + addons.Who(flat)
		hint := fmt.Sprintf("if it is meant as a %s, move it up into %s", place.Kind, folderName(place))
		rule := byIntent(ruleSubfolder, name)
		if isSetAside(place.Inner) {
			rule = addons.AsNote(rule)
		}
		file.Report(rule, flat, message, hint)
		readers = readers.Without(flat)
	case !isMarkdown(name):
		message := "the name does not end in .md, .markdown or .txt, so the file is not read by " +
			addons.Who(flat)
		hint := fmt.Sprintf("if it is meant as a %s, rename it to %s.md", place.Kind, stem(name))
		file.Report(byIntent(ruleExtension, name), flat, message, hint)
		readers = readers.Without(flat)
	}
	if file.IsLink && place.Inner != "" {
		readers = checkLink(file, readers)
	}
	// The legacy extension does not need the skill index that clinectl writes.
	if len(readers) > 0 && !skillindex.IsIndex(file.Data) {
		noteFolder(file)
	}
	return readers
}

// isSetAside reports whether a subfolder is, by custom, not meant to be sent. The model opens the
// memory bank itself, and the others hold what people have retired.
func isSetAside(inner string) bool {
	folder, _, _ := strings.Cut(strings.ToLower(inner), "/")
	names := []string{"memory-bank", "archive", "archived", "backup", "disabled", "old"}
	return slices.Contains(names, folder) || strings.HasPrefix(folder, "_") || strings.HasPrefix(folder, ".")
}

// byIntent keeps a rule's severity for a file that was probably meant to be loaded.
func byIntent(rule diag.Rule, name string) diag.Rule {
	if isMeantAsText(name) && !isReadme(name) {
		return rule
	}
	return addons.AsNote(rule)
}

func checkLink(file *addons.File, readers host.Set) host.Set {
	following := host.FollowsLinkedRules
	if file.Place.Inner == agentsFile { // the shared loader looks for this name on its own
		following = host.UsesSharedRuleLoader
	}
	skipping := readers.Without(following)
	file.Report(ruleLink, skipping, "the file is a symbolic link, so it is skipped by "+addons.Who(skipping),
		"keep the file itself here, and put the link in the other place")
	return readers.Without(skipping)
}

// BrokenLink returns the finding on a link that leads nowhere. Often its target is a file that each
// person keeps out of git.
func BrokenLink(kind diag.Kind, target string) diag.Finding {
	message := fmt.Sprintf("the link leads to %s, which does not exist, so Cline skips the %s", target, kind)
	return ruleLink.Finding(host.All.Names(), message, "create that file, or remove the link")
}

func noteFolder(file *addons.File) {
	place := file.Place
	others := host.All.Without(place.Hosts)
	everyones := ".clinerules"
	switch {
	case place.Root == "" && place.Kind == diag.KindRule:
		everyones = "Cline/Rules in your documents folder"
	case place.Root == "":
		everyones = "Cline/Workflows in your documents folder"
	case place.Kind == diag.KindWorkflow:
		everyones = ".clinerules/workflows"
	}
	file.Report(ruleFolder, others, folderName(place)+" is not read by "+addons.Who(others),
		"if you need it there, move the file to "+everyones)
}

// folderName gives the last two parts of a folder's path, or its path from the project's root.
func folderName(place addons.Place) string {
	from := place.Root
	if from == "" {
		from = filepath.Dir(filepath.Dir(place.Path))
	}
	return filepath.ToSlash(strings.TrimPrefix(place.Path, from)[1:])
}

func checkOtherAgent(file *addons.File) host.Set {
	readers := file.Place.Hosts
	if file.IsLink && file.Place.Inner != "" {
		readers = nil
	}
	if !pointsToAgentsFile(file) {
		others := host.All.Without(readers)
		file.Report(ruleOtherAgent, others, "this is another agent's file, which is not read by "+addons.Who(others),
			"if Cline should follow it, move its text to AGENTS.md or to a .md file in .clinerules")
	}
	return readers
}

// pointsToAgentsFile reports whether another agent's file only passes on what Cline reads anyway.
func pointsToAgentsFile(file *addons.File) bool {
	const longestPointer = 300
	if len(file.Data) <= longestPointer && strings.Contains(string(file.Data), agentsFile) {
		return true
	}
	agents, err := platform.ReadFile(filepath.Join(file.Place.Root, agentsFile))
	return err == nil && bytes.Equal(agents, file.Data)
}

package skillindex

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
	"clinectl/skills"
)

// listed returns the skills that the index names.
func (x Index) listed(disk skills.Disk) []*skills.Installed {
	var listed []*skills.Installed
	for _, skill := range skills.ScanIn(disk, x.dirs).Distinct().Skills {
		if x.whyLeftOut(skill) == "" {
			listed = append(listed, skill)
		}
	}
	return listed
}

// LeftOut returns a sentence for each skill that the index does not name, with the reason.
func (x Index) LeftOut(disk skills.Disk) []string {
	var sentences []string
	for _, skill := range skills.ScanIn(disk, x.dirs).Distinct().Skills {
		if reason := x.whyLeftOut(skill); reason != "" {
			folder := diag.SafeLine(x.Address(skill.Root()))
			sentences = append(sentences, fmt.Sprintf("the index leaves out %s: %s", folder, reason))
		}
	}
	return sentences
}

// whyLeftOut returns "" for a skill that belongs in the index.
func (x Index) whyLeftOut(skill *skills.Installed) string {
	switch {
	case skill.Disabled:
		return "it is disabled"
	case !skill.Candidates().Overlaps(host.SDK):
		return "Cline does not load it. See why with: clinectl skill lint"
	case !skill.IsOffered():
		return "Cline loads another skill of that name in its place"
	case skill.IsManual():
		return "its disable-model-invocation says that the model is not to choose it"
	case !isPrintable(x.Address(skill.Path)):
		return "its path has a backtick or a control character"
	}
	return ""
}

func isPrintable(address string) bool {
	return diag.SafeLine(address) == address && !strings.Contains(address, "`")
}

// GivesWhole reports whether the model gets all of a SKILL.md if it does as the index says.
// The index may name the file by a link to it.
func (x Index) GivesWhole(path string) bool {
	ending := "/" + filepath.Base(filepath.Dir(path)) + "/" + host.SkillFileName
	for line := range bytes.Lines(x.Read()) {
		item, isItem := strings.CutPrefix(string(line), itemStart)
		address, ranges, _ := strings.Cut(item, "`")
		if !isItem || !strings.HasSuffix(address, ending) || !platform.SameFile(filepath.Join(x.Root, address), path) {
			continue
		}
		data, _ := platform.ReadFile(path)
		reading := host.PlanReading(string(data))
		return reading.LongLine == 0 && strings.TrimSpace(ranges) == reading.Ranges()
	}
	return false
}

package skills

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/frontmatter"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
)

// place is what follows from where a file lies.
type place struct {
	hosts      host.Set // those that would open it
	named      bool     // its folder gives it its name
	supporting bool     // it is one of another skill's files
}

// IsScanned reports whether dir is, by its name, one of the folders that hosts scan for skills.
func IsScanned(dir string) bool {
	dir = "/" + filepath.ToSlash(dir)
	return slices.ContainsFunc(host.ProjectSkillFolders, func(folder host.SkillFolder) bool {
		rest, ok := strings.CutSuffix(dir, folder.Path)
		return ok && strings.HasSuffix(rest, "/")
	})
}

// depthBelowScanned counts the folders from the nearest scanned folder down to dir. It is -1 outside them all.
func depthBelowScanned(dir string) int {
	for depth := 0; ; depth++ {
		if IsScanned(dir) {
			return depth
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return -1
		}
		dir = parent
	}
}

func (l *linter) checkPlace() place {
	dir := filepath.Dir(l.path)
	name := filepath.Base(l.path)
	switch depth := depthBelowScanned(dir); {
	case name != host.SkillFileName:
		hint := "rename it to " + host.SkillFileName
		if depth == 0 {
			hint = "move it to " + path.Join(strings.TrimSuffix(name, filepath.Ext(name)), host.SkillFileName)
		}
		l.report(ruleFileName, host.All, noPlace,
			fmt.Sprintf("the file is named %s, and Cline looks only for %s", quoteShort(name), host.SkillFileName), hint)
		return place{}
	case depth == 0:
		l.report(ruleNoFolder, legacyOnly, noPlace, "the file lies directly in the skills folder, so legacy ignores it",
			"move it into a folder named after the skill")
		return place{hosts: host.SDK}
	case depth > 1 && l.exists(strings.Repeat("../", depth-1)+host.SkillFileName), depth < 0 && l.InSkill:
		l.report(ruleInsideSkill, host.All, noPlace, "the file lies inside another skill, so Cline does not load it as a skill",
			"if it is meant as one, move its folder directly into the skills folder")
		return place{supporting: true}
	case depth > 1:
		l.report(ruleNested, host.All, noPlace,
			fmt.Sprintf("the skill lies %d folders deep in the skills folder, and Cline looks only one deep", depth),
			fmt.Sprintf("move the folder %s directly into the skills folder", quoteShort(l.Folder)))
		return place{named: true}
	}
	return place{hosts: host.All, named: true}
}

// MayBeMisnamed reports whether a file in a folder without a SKILL.md is worth reading for IsMisnamed.
func MayBeMisnamed(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	depth := depthBelowScanned(filepath.Dir(path))
	isShallowMarkdown := strings.HasSuffix(name, ".md") && (depth == 0 || depth == 1)
	return resemblesFileName(name) || name == "readme.md" || isShallowMarkdown
}

func resemblesFileName(lowerName string) bool {
	return slices.Contains([]string{"skill.md", "skills.md", "skill.md.txt", "skill.md.md", "skill.markdown", "skill.mdx", "skill.txt"},
		lowerName)
}

// IsMisnamed tells a skill that was saved under another name from a page that only shares a skill's surroundings.
func IsMisnamed(path string, data []byte) bool {
	dir := filepath.Dir(path)
	name := strings.ToLower(filepath.Base(path))
	depth := depthBelowScanned(dir)
	if depth == 1 && resemblesFileName(name) {
		return true
	}
	// No verdict hangs on this, so the library's forgiving fences are the right ones.
	var matter []byte
	keep := frontmatter.NewFormat(fence, fence, func(data []byte, _ any) error { matter = data; return nil })
	if _, err := frontmatter.MustParse(bytes.NewReader(bom.Trim(data)), nil, keep); err != nil {
		return false
	}
	meant := parse("", fence+"\n"+string(matter)+"\n"+fence)
	if _, described := meant.Field("description"); !described || depth > 1 {
		return false
	}
	return depth >= 0 || meant.Name == filepath.Base(dir) || name == "skill.md" && meant.Name != ""
}

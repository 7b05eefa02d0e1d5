package lint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
	"clinectl/skills"
)

// checkNamed checks a file that was asked for by name. If the table does not know the name, its
// content decides.
func (l Linter) checkNamed(file Input) result {
	info, missing := os.Lstat(file.Path)
	file.isLink = missing == nil && info.Mode().Type() == fs.ModeSymlink
	file.Kind = l.namedKind(file)
	var err error
	if file.Data, err = l.Read(file.Path); err != nil {
		if missing != nil {
			file.Kind = ""
		} else if file.Kind == "" && filepath.Ext(file.Path) == ".json" {
			file.Kind = diag.KindSettings
		}
		return l.unreadable(file, err)
	}
	switch {
	case file.Kind == diag.KindSkill:
		folder := filepath.Dir(file.Path)
		isBelowRoot := isWithin(filepath.Dir(folder), cmp.Or(l.Config.root, file.Path))
		file.inSkill = isBelowRoot && l.isInSkill(folder)
	case file.Kind != "":
	case file.Path == l.Config.path:
		return result{path: file.Path} // it was checked as it was loaded
	case isMisnamedSkill(file):
		file.Kind = diag.KindSkill
	case skills.IsSupportingText(file.Path) && l.isInSkill(file.Path):
		return l.checkSupporting(file)
	case !l.SkillsOnly && isMeantAsSettings(file):
		file.Kind = diag.KindSettings
	default:
		finding := ruleNotChecked.Finding(nil, "this is not a file that clinectl checks",
			"name a skill, a rule, a hook, a JSON file of MCP servers, or a folder to search")
		return l.result(file, diag.File{}, finding)
	}
	return l.check(file)
}

func (l Linter) namedKind(file Input) diag.Kind {
	if kind := kindByName(file.Path); kind != "" || l.SkillsOnly {
		return kind
	}
	file.inSkill = l.isInSkill(file.Path)
	kind := l.addonKind(file)
	if kind == diag.KindRule && filepath.Base(file.Path) == "mcp.json" {
		return "" // people put servers there, and whoever names the file wants those checked
	}
	return kind
}

// isMisnamedSkill takes the person's word for a name that is nearly right, as a walk does not.
func isMisnamedSkill(file Input) bool {
	if !skills.MayBeMisnamed(file.Path) {
		return false
	}
	stem, _, _ := strings.Cut(filepath.Base(file.Path), ".")
	if strings.EqualFold(stem, "skill") {
		return true
	}
	return !hasSkillFile(filepath.Dir(file.Path)) && skills.IsMisnamed(file.Path, file.Data)
}

func hasSkillFile(dir string) bool { return platform.Exists(filepath.Join(dir, host.SkillFileName)) }

// isInSkill reports whether a folder above path, up to the project's root, holds a skill.
func (l Linter) isInSkill(path string) bool {
	for dir := filepath.Dir(path); !hasSkillFile(dir); dir = filepath.Dir(dir) {
		if dir == l.Config.root || dir == filepath.Dir(dir) {
			return false
		}
	}
	return true
}

func (l Linter) checkSupporting(file Input) result {
	return l.result(file, diag.File{}, skills.LintSupporting(file.Path, file.Data, l.Config.Hosts)...)
}

// isMeantAsSettings accepts what is broken or misspelt, since that is what lint is for, but not
// another program's JSON.
func isMeantAsSettings(file Input) bool {
	name := strings.ToLower(filepath.Base(file.Path))
	text := bytes.ToLower(file.Data)
	holds := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	switch filepath.Ext(name) {
	case ".md", ".yml", ".yaml", ".toml":
		return false
	case ".json", ".jsonc":
		_, tooDeep := config.TooDeep(file.Data)
		isWholeObject := !tooDeep && json.Valid(file.Data) && holds(`":`)
		serverWords := []string{`servers"`, `"mcp"`, `"mcpserver"`, `"command"`, `"url"`}
		namesServers := name != "package.json" && slices.ContainsFunc(serverWords, holds)
		return !isWholeObject || strings.Contains(name, "mcp") || namesServers
	}
	startsAsObject := strings.HasPrefix(host.Trim(string(file.Data)), "{")
	return strings.Contains(name, ".json") || startsAsObject && holds(`"mcpservers"`)
}

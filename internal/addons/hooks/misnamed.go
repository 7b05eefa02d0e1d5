package hooks

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/lazy"
	"clinectl/platform"
)

// switchedOff are the endings by which people keep a hook from running on purpose.
var switchedOff = []string{
	".example", ".sample", ".template", ".tmpl", ".disabled", ".off", ".bak", ".old", ".orig",
	".md", ".json", ".log", ".yaml", ".yml",
}

// gitHooks are what teams keep in this folder for git, not for Cline.
var gitHooks = []string{"pre-commit", "commit-msg", "pre-push", "post-commit", "post-merge"}

// checkMisnamed reports whether a file that no host runs was meant as a hook, and says so.
func (c check) checkMisnamed() bool {
	name := strings.ToLower(filepath.Base(c.Path))
	isOff := func(ending string) bool { return strings.HasSuffix(name, ending) || strings.Contains(name, ending+".") }
	if slices.ContainsFunc(switchedOff, isOff) || slices.Contains(gitHooks, name) || c.isCalledByAnother() {
		return false
	}
	top, _, isNested := strings.Cut(c.Place.Inner, "/")
	meant := resembledEvent(top)
	switch {
	case meant != "" && isNested:
		c.notRun(ruleName, c.Place.Hosts, "the file lies in a subfolder",
			"replace the folder with one script named "+programName(c.env, meant))
	case meant != "":
		c.notRun(ruleName, c.Place.Hosts, "the name is not that of an event", "rename it to "+programName(c.env, meant))
	case !isNested && c.isScript():
		c.notRun(addons.AsWarning(ruleName), c.Place.Hosts, "the name is not that of an event, and no hook here calls it",
			"name it after its event, such as "+programName(c.env, host.PreToolUse))
	default:
		return false
	}
	return true
}

func (c check) isScript() bool {
	extension := filepath.Ext(c.Path)
	isTest := strings.Contains(strings.ToLower(c.Place.Inner), "test")
	return !isTest && (shebang(c.Data) != nil || extension != "" && slices.Contains(scriptExtensions, extension))
}

// isCalledByAnother reports whether another file of the folder mentions this one, or its subfolder.
func (c check) isCalledByAnother() bool {
	top, _, _ := strings.Cut(c.Place.Inner, "/")
	mention := strings.TrimSuffix(top, filepath.Ext(top))
	if resembledEvent(top) != "" {
		mention = top // every hook may mention its own event
	}
	siblings, _ := os.ReadDir(c.Place.Path) // then nothing there can call it
	for _, sibling := range siblings {
		if sibling.Name() == top || strings.EqualFold(filepath.Ext(sibling.Name()), ".md") {
			continue
		}
		data, _ := platform.ReadFile(filepath.Join(c.Place.Path, sibling.Name()))
		if bytes.Contains(data, []byte(mention)) {
			return true
		}
	}
	return false
}

var notLetters = lazy.Pattern(`[^a-z]+`)

// resembledEvent returns the event whose name is in a file's name, in any spelling.
func resembledEvent(name string) string {
	letters := notLetters().ReplaceAllString(strings.ToLower(name), "")
	for _, event := range slices.Sorted(maps.Keys(host.HookEvents)) {
		if strings.Contains(letters, strings.ToLower(event)) && !strings.Contains(letters, "test") {
			return event
		}
	}
	return ""
}

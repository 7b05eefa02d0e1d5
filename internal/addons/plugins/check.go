package plugins

import (
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/cline/switches"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// IsJudged reports whether a file in a folder of Agent Plugins is one that the CLI reads.
func IsJudged(place addons.Place) bool {
	parts := strings.Split(place.Inner, "/")
	if len(parts) == 2 {
		return parts[1] == manifestFile || parts[1] == serversFile
	}
	return len(parts) == 4 && parts[1] == "skills" && parts[3] == host.SkillFileName
}

// Check judges the manifest, the servers or a skill of an Agent Plugin.
func Check(places *addons.Places, file *addons.File) diag.Verdicts {
	folder, _, _ := strings.Cut(file.Place.Inner, "/")
	dir := filepath.Join(file.Place.Path, folder)
	isSound := checkContent(places.Env, file, dir)
	switch {
	case file.Place.Root != "":
		isSound = false
		reportProjectCopy(file)
	case filepath.Base(file.Path) == manifestFile:
		isSound = isSound && checkIsLoaded(places, file, realPath(dir))
	default:
		isSound = checkHasManifest(file, dir) && isSound && isLoaded(places, realPath(dir))
	}
	file.CheckSafety()
	if !isSound {
		return addons.Verdicts(nil)
	}
	return addons.Verdicts(file.Place.Hosts)
}

func checkContent(env platform.Env, file *addons.File, dir string) (isSound bool) {
	if platform.LeadsOutside(dir, file.Path) {
		report(file, 0, "the file is a link that leads out of the plugin", "it", "put the file itself here")
		return false
	}
	switch filepath.Base(file.Path) {
	case manifestFile:
		return readManifest(file) != ""
	case serversFile:
		plugin := Plugin{Name: readManifest(readFile(dir, manifestFile)), Path: realPath(dir)}
		return len(readServers(file, plugin.identity(env))) > 0 || len(file.Findings) == 0
	}
	_, isSound = readSkill(file)
	return isSound
}

// reportProjectCopy makes notes of the plugin's faults, which matter only once it is installed.
func reportProjectCopy(file *addons.File) {
	for i := range file.Findings {
		file.Findings[i].Severity = diag.SeverityNote
	}
	if filepath.Base(file.Path) == manifestFile {
		file.Report(ruleNotLoaded, host.LoadsPlugins, "Cline ignores the Agent Plugins of a project",
			"to use it, copy or link its folder into ~/.agents/plugins")
	}
}

func checkHasManifest(file *addons.File, dir string) bool {
	if platform.Exists(filepath.Join(dir, manifestFile)) {
		return true
	}
	file.Report(ruleInvalid, file.Place.Hosts, "the plugin has no "+manifestFile+", so the CLI ignores its folder",
		`add one with "$schema": "`+manifestSchema+`" and a "name"`)
	return false
}

func isLoaded(places *addons.Places, dir string) bool {
	off := switches.Read(places.Env).DisabledAgentPlugins
	return slices.ContainsFunc(installed(places), func(p Plugin) bool {
		return p.Path == dir && !slices.Contains(off, p.Name)
	})
}

// checkIsLoaded says why the CLI leaves out a plugin whose manifest is sound, if it does.
func checkIsLoaded(places *addons.Places, file *addons.File, dir string) bool {
	plugin := Plugin{Name: readManifest(file), Path: dir}
	if slices.Contains(switches.Read(places.Env).DisabledAgentPlugins, plugin.Name) {
		file.Report(addons.AsNote(ruleNotLoaded), host.LoadsPlugins, "the plugin is switched off in Cline",
			`to use it, remove it from "disabledAgentPlugins" in `+places.Env.Short(switches.Path(places.Env)))
		return false
	}
	for _, other := range installed(places) {
		if other.Name == plugin.Name && other.Path != plugin.Path {
			file.Report(ruleNotLoaded, host.LoadsPlugins,
				"the plugin in "+places.Env.Short(other.Path)+" has the same name, so the CLI ignores this one",
				"rename or remove one of them")
			return false
		}
	}
	return true
}

// report adds a cause for which the CLI drops something.
func report(file *addons.File, offset int, cause, dropped, hint string, fix ...diag.Edit) {
	file.ReportAt(offset, ruleInvalid, host.LoadsPlugins, cause+", so the CLI drops "+dropped, hint, fix...)
}

package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/host"
	"clinectl/platform"
)

// Installation is a Cline that is installed on this machine.
type Installation struct {
	Name    string   `json:"name"`    // "cli", or the editor's --target name
	Version string   `json:"version"` // empty if no file gives it
	Path    string   `json:"path"`
	Hosts   host.Set `json:"hosts"` // what it may run as
	Reads   []string `json:"reads"` // the settings file of each of those hosts
}

// Installed finds Cline's CLI and extensions from their files. It starts nothing.
func Installed(env platform.Env) []Installation {
	found := []Installation{}
	if path, ok := env.LookPath("cline", env.Get("PATH"), ""); ok {
		found = append(found, Installation{Name: string(host.CLI), Version: cliVersion(path), Path: path, Hosts: host.Set{host.CLI}})
	}
	for _, editor := range env.Editors() {
		if folder, version := newestExtension(editor.ExtensionsDir); folder != "" {
			forced := config.Field(editorSettings(editorSettingsPath(editor), host.BundleSetting), host.BundleSetting)
			hosts := host.OfExtension(version, env.Get(host.BundleVariable), forced.Str)
			found = append(found, Installation{Name: editor.Target, Version: version, Path: folder, Hosts: hosts})
		}
	}
	if len(found) == 0 {
		return found
	}
	files := env.SettingsFiles()
	for i, installed := range found {
		for _, file := range files {
			if installed.reads(file) {
				found[i].Reads = append(found[i].Reads, file.Path)
			}
		}
	}
	return found
}

func (i Installation) reads(file platform.SettingsFile) bool {
	return len(file.Hosts.Intersect(i.Hosts).Intersect(host.SDK)) > 0 || i.Hosts.Has(host.Legacy) && file.Target == i.Name
}

// cliVersion reads the package that a "cline" program belongs to.
func cliVersion(program string) string {
	folders := []string{filepath.Join(filepath.Dir(program), "node_modules", "cline"), filepath.Join(program, "..", "..", "cline")} // beside npm's shims
	if target, err := filepath.EvalSymlinks(program); err == nil {
		folders = slices.Insert(folders, 0, filepath.Dir(filepath.Dir(target)), filepath.Dir(target))
	}
	for _, folder := range folders {
		manifest := readJSON(filepath.Join(folder, "package.json"))
		if name := manifest.Get("name").Str; name == "cline" || strings.HasPrefix(name, "@cline/cli") {
			return manifest.Get("version").Str
		}
	}
	return ""
}

// newestExtension passes over the folders that the editor has marked for deletion.
func newestExtension(dir string) (folder, version string) {
	entries, _ := os.ReadDir(dir) // most editors are not installed
	for _, entry := range entries {
		candidate, isCline := strings.CutPrefix(strings.ToLower(entry.Name()), host.ExtensionID+"-")
		candidate, _, _ = strings.Cut(candidate, "-") // a platform may follow
		if isCline && strings.Contains(candidate, ".") && host.CompareVersions(candidate, version) > 0 &&
			!config.Field(readJSON(filepath.Join(dir, ".obsolete")), entry.Name()).Bool() {
			folder, version = filepath.Join(dir, entry.Name()), candidate
		}
	}
	return folder, version
}

// readJSON reads another program's file, in which a fault is not ours to report.
func readJSON(path string) gjson.Result {
	data, _ := platform.ReadFile(path)
	return gjson.ParseBytes(data)
}

func editorSettingsPath(editor platform.Editor) string {
	return filepath.Join(editor.DataDir, "User", "settings.json")
}

// editorSettings reads an editor's settings, which may have comments, if they hold this word at all.
func editorSettings(path, word string) gjson.Result {
	data, _ := platform.ReadFile(path)
	if _, tooDeep := config.TooDeep(data); tooDeep || !strings.Contains(string(data), word) {
		return gjson.Result{}
	}
	standard, _ := hujson.Standardize([]byte(host.Trim(string(data)) + "\n"))
	return gjson.ParseBytes(standard)
}

func (x *exam) checkVersions() {
	for _, installed := range x.installed {
		checked := host.ExtensionVersion
		switch {
		case installed.Hosts.Has(host.CLI):
			checked = host.CLIVersion
		case host.OfExtension(installed.Version)[0] == host.Legacy:
			checked = host.LegacyVersion
		}
		if host.CompareVersions(installed.Version, checked) > 0 {
			x.add(ruleNewerCline, installed.Hosts, place{path: installed.Path},
				fmt.Sprintf("Cline %s is newer than %s, which this clinectl was checked against, so a verdict may be out of date", installed.Version, checked),
				"upgrade clinectl if Cline behaves otherwise than it says")
		}
	}
}

// checkOverride reports the hosts that a variable leaves behind.
func (x *exam) checkOverride() {
	files := x.Env.SettingsFiles()
	moved := files[0]
	if moved.Override == "" {
		return
	}
	hint := fmt.Sprintf("unset %s, or keep both files in step with --file", moved.Override)
	for _, file := range files[1:] {
		switch {
		case platform.SameFile(file.Path, moved.Path):
		case file.Hosts.Has(host.Extension) && (file.Exists || len(x.installed) == 0 || x.isRead(file)):
			x.add(ruleOverride, file.Hosts, place{path: file.Path},
				fmt.Sprintf("%s sends the CLI to %s, but the extension takes only its folder and reads this file", moved.Override, x.Env.Short(moved.Path)),
				fmt.Sprintf("name the file %s, in the variable too", host.SettingsFileName))
		case file.Hosts.Has(host.Legacy) && (file.Exists || x.isRead(file)):
			x.add(ruleOverride, file.Hosts, place{path: file.Path},
				fmt.Sprintf("the legacy extension in %s ignores %s and reads this file, not %s", file.Target, moved.Override, x.Env.Short(moved.Path)), hint)
		}
	}
	usual := x.Env.DefaultSharedFile()
	if !platform.SameFile(usual, moved.Path) && slices.ContainsFunc(x.installed, func(i Installation) bool { return i.Hosts.Has(host.Extension) }) {
		x.add(ruleOverride, host.Set{host.Extension}, place{path: usual},
			fmt.Sprintf("an editor that is started without %s reads this file, not %s", moved.Override, x.Env.Short(moved.Path)), hint)
	}
}

// isRead reports whether an installed Cline may read a file.
func (x *exam) isRead(file platform.SettingsFile) bool {
	return slices.ContainsFunc(x.installed, func(i Installation) bool { return i.reads(file) })
}

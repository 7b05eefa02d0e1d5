// Package detect finds the Clines that are installed on this machine, and the files that they read.
package detect

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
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
			forced := config.Field(EditorSettings(editor.SettingsPath(), host.BundleSetting), host.BundleSetting)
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
			if installed.MayRead(file) {
				found[i].Reads = append(found[i].Reads, file.Path)
			}
		}
	}
	return found
}

// Versions returns the installed hosts, for platform.Env.Cline.
func Versions(env platform.Env) host.Versions {
	versions := host.Versions{}
	for _, installed := range Installed(env) {
		for _, h := range installed.Hosts {
			versions.Add(h, installed.Version)
		}
	}
	return versions
}

// MayRead reports whether this Cline, as any of its hosts, reads a file.
func (i Installation) MayRead(file platform.SettingsFile) bool {
	isSharedFile := file.Hosts.Intersect(i.Hosts).Overlaps(host.SDK)
	isOwnLegacyFile := i.Hosts.Has(host.Legacy) && file.Target == i.Name
	return isSharedFile || isOwnLegacyFile
}

// CheckedVersion returns the version of this line of Cline that clinectl's facts were checked against.
func (i Installation) CheckedVersion() string {
	switch {
	case i.Hosts.Has(host.CLI):
		return host.CLIVersion
	case host.OfExtension(i.Version)[0] == host.Legacy:
		return host.LegacyVersion
	}
	return host.ExtensionVersion
}

// AwaitedFiles returns the files that installed legacy extensions read and have yet to create. No
// change reaches them, since only a file that exists is live.
func AwaitedFiles(env platform.Env, installed []Installation) []platform.SettingsFile {
	var files []platform.SettingsFile
	for _, i := range installed {
		isLegacyOnly := slices.Equal(i.Hosts, host.Set{host.Legacy})
		if isLegacyOnly && !platform.Exists(i.Reads[0]) && env.SettingsFiles()[0].Override == "" {
			files = append(files, platform.SettingsFile{Path: i.Reads[0], Target: i.Name, Hosts: i.Hosts})
		}
	}
	return files
}

// cliVersion reads the package that a "cline" program belongs to.
func cliVersion(program string) string {
	// On Windows npm puts a shim beside its node_modules folder, or inside it.
	folders := []string{filepath.Join(filepath.Dir(program), "node_modules", "cline"), filepath.Join(program, "..", "..", "cline")}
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
			folder = filepath.Join(dir, entry.Name())
			version = candidate
		}
	}
	return folder, version
}

// readJSON reads another program's file, in which a fault is not ours to report.
func readJSON(path string) gjson.Result {
	data, _ := platform.ReadFile(path)
	return gjson.ParseBytes(data)
}

// EditorSettings reads an editor's settings, which may have comments, if they hold this word at all.
func EditorSettings(path, word string) gjson.Result {
	data, _ := platform.ReadFile(path)
	if _, tooDeep := config.TooDeep(data); tooDeep || !strings.Contains(string(data), word) {
		return gjson.Result{}
	}
	standard, _ := hujson.Standardize([]byte(host.Trim(string(data)) + "\n"))
	return gjson.ParseBytes(standard)
}

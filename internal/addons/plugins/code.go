package plugins

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/platform"
)

// Modules returns the files that the CLI runs as plugins from one of its plugin folders.
func Modules(dir string) []string {
	if platform.Exists(filepath.Join(dir, manifestFile)) { // an Agent Plugin, which is not run from here
		return nil
	}
	var modules []string
	entries, _ := os.ReadDir(dir) // what cannot be read holds nothing for Cline either
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules":
		case entry.IsDir():
			modules = append(modules, packageModules(path)...)
		case entry.Type().IsRegular() && isModule(path):
			modules = append(modules, path)
		}
	}
	return modules
}

// packageModules returns the modules that a folder's package.json declares, or else all in it.
func packageModules(dir string) []string {
	data, _ := platform.ReadFile(filepath.Join(dir, "package.json")) // most folders have none
	var declared []string
	for _, written := range gjson.GetBytes(data, "cline.plugins.#.paths|@flatten").Array() {
		if path := filepath.Join(dir, written.Str); isModule(path) && platform.Exists(path) {
			declared = append(declared, path)
		}
	}
	if declared == nil || platform.Exists(filepath.Join(dir, manifestFile)) {
		return Modules(dir)
	}
	return declared
}

func isModule(path string) bool { return filepath.Ext(path) == ".js" || filepath.Ext(path) == ".ts" }

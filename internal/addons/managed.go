package addons

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// Cline writes a company's rules and workflows to .cline/remote-config. It reads them from any
// folder of .cline that has a managed.json, and they beat all others.
var managedNames = map[diag.Kind]string{diag.KindRule: "rules.md", diag.KindWorkflow: "workflows"}

func managedFolders(kind diag.Kind, root string) []Folder {
	name := managedNames[kind]
	if root == "" || name == "" {
		return nil
	}
	var folders []Folder
	entries, _ := os.ReadDir(filepath.Join(root, ".cline")) // what cannot be read holds nothing
	for _, entry := range entries {
		dir := filepath.Join(root, ".cline", entry.Name())
		if entry.IsDir() && isManaged(dir) {
			path := filepath.Join(dir, name)
			folders = append(folders, Folder{Kind: kind, Path: path, Root: root, Hosts: host.SDK})
		}
	}
	return folders
}

func isManaged(dir string) bool {
	data, err := platform.ReadFile(filepath.Join(dir, "managed.json"))
	return err == nil && gjson.ValidBytes(data) && gjson.ParseBytes(data).Type == gjson.JSON
}

func locateManaged(path string) (Place, bool) {
	at := strings.LastIndex(path, filepath.FromSlash("/.cline/"))
	if at < 0 {
		return Place{}, false
	}
	// The parts are "", ".cline", the managed folder, and what it holds.
	parts := strings.Split(filepath.ToSlash(path[at:]), "/")
	for kind, name := range managedNames {
		if len(parts) < 4 || parts[3] != name {
			continue
		}
		for _, folder := range managedFolders(kind, path[:at]) {
			if inner, ok := below(path, folder.Path); ok {
				return Place{Folder: folder, Inner: inner}, true
			}
		}
	}
	return Place{}, false
}

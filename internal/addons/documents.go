package addons

import (
	"path/filepath"
	"strings"

	"clinectl/platform"
)

// documentsFolder returns the folder that the editor extensions get when they ask the system for
// the person's documents. It reads what they would run a program to learn.
func documentsFolder(env platform.Env) string {
	switch env.OS {
	case "linux":
		if _, installed := env.LookPath("xdg-user-dir", env.Get("PATH"), ""); installed {
			return xdgDocuments(env)
		}
	case "windows":
		// The extension creates its folder at the first start, wherever the documents are.
		for _, oneDrive := range oneDriveFolders(env) {
			if platform.Exists(filepath.Join(oneDrive, "Documents", "Cline")) {
				return filepath.Join(oneDrive, "Documents")
			}
		}
	}
	return filepath.Join(env.Home(), "Documents")
}

// xdgDocuments answers as xdg-user-dir does, which gives the home folder if nothing is configured.
func xdgDocuments(env platform.Env) string {
	folder := env.Home()
	data, _ := platform.ReadFile(filepath.Join(env.ConfigDir(), "user-dirs.dirs"))
	for line := range strings.Lines(string(data)) {
		if value, ok := strings.CutPrefix(strings.TrimSpace(line), "XDG_DOCUMENTS_DIR="); ok {
			folder = strings.Replace(strings.Trim(value, `"`), "$HOME", env.Home(), 1)
		}
	}
	return filepath.Clean(folder)
}

func oneDriveFolders(env platform.Env) []string {
	var folders []string
	for _, name := range []string{"OneDrive", "OneDriveConsumer", "OneDriveCommercial"} {
		if folder := env.Get(name); folder != "" {
			folders = append(folders, folder)
		}
	}
	return folders
}

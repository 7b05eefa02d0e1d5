// Package companion is a small editor extension, and what installs it and reads its files.
// Cline tells a server nothing about its window, so the extension writes down the window's folders.
package companion

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"strings"

	"clinectl/config"
	"clinectl/platform"
)

// ID is the extension's publisher and name, as an editor lists it.
const ID = "clinectl.companion"

var (
	//go:embed extension/extension.js
	source string
	//go:embed extension/package.json
	packageJSON string
	//go:embed extension/extension.vsixmanifest
	manifest string
)

// Dir returns the folder into which each window writes its file. It exists once the companion
// has been installed, and without it the companion does nothing.
func Dir(env platform.Env) string { return filepath.Join(env.StateDir(), "windows") }

func script(env platform.Env) string {
	return strings.Replace(source, "FOLDER", config.Raw(Dir(env)), 1)
}

// pack returns the extension as a VSIX file.
func pack(env platform.Env) ([]byte, error) {
	files := []struct{ name, text string }{
		{"extension.vsixmanifest", manifest},
		{"extension/package.json", packageJSON},
		{"extension/extension.js", script(env)},
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, file := range files {
		writer, err := archive.Create(file.name)
		if err != nil {
			return nil, err
		}
		if _, err := writer.Write([]byte(file.text)); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}

// Missing returns the editors that have Cline, and no companion that works with this clinectl.
func Missing(env platform.Env) []platform.Editor {
	var editors []platform.Editor
	for _, editor := range env.Editors() {
		if editor.HasCline() && !isCurrent(env, editor) {
			editors = append(editors, editor)
		}
	}
	return editors
}

// Installed returns the editors that have any version of the companion.
func Installed(env platform.Env) []platform.Editor {
	var editors []platform.Editor
	for _, editor := range env.Editors() {
		if len(installedFolders(editor)) > 0 {
			editors = append(editors, editor)
		}
	}
	return editors
}

func isCurrent(env platform.Env, editor platform.Editor) bool {
	for _, folder := range installedFolders(editor) {
		installed, _ := platform.ReadFile(filepath.Join(folder, "extension.js"))
		if string(installed) == script(env) {
			return platform.Exists(Dir(env))
		}
	}
	return false
}

func installedFolders(editor platform.Editor) []string {
	// An editor takes a removed extension off its list at once, and deletes the folder later.
	list, err := platform.ReadFile(filepath.Join(editor.ExtensionsDir, "extensions.json"))
	if err == nil && !bytes.Contains(list, []byte(`"`+ID+`"`)) {
		return nil
	}
	entries, _ := os.ReadDir(editor.ExtensionsDir) // most editors are not installed
	var folders []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ID+"-") {
			folders = append(folders, filepath.Join(editor.ExtensionsDir, entry.Name()))
		}
	}
	return folders
}

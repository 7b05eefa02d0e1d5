package platform

import (
	"path/filepath"
	"strings"
)

// editorPrograms gives, by family, the name of an editor's command and that of its macOS bundle.
var editorPrograms = map[string]struct{ command, bundle string }{
	"vscode":          {"code", "Visual Studio Code"},
	"portable":        {"code", "Visual Studio Code"},
	"vscode-insiders": {"code-insiders", "Visual Studio Code - Insiders"},
	"vscodium":        {"codium", "VSCodium"},
	"cursor":          {"cursor", "Cursor"},
	"windsurf":        {"windsurf", "Windsurf"},
	"antigravity":     {"antigravity", "Antigravity"},
	"antigravity-ide": {"antigravity-ide", "Antigravity IDE"},
	"code-server":     {"code-server", ""},
}

// EditorCommand returns the program, with any leading arguments, that manages an editor's extensions.
func (e Env) EditorCommand(editor Editor) (command []string, found bool) {
	if strings.HasSuffix(editor.Target, "-remote") {
		return remoteEditorCommand(filepath.Dir(editor.ExtensionsDir))
	}
	for _, family := range editorFamilies {
		if editor.Target == family.target+"-flatpak" {
			flatpak, found := e.LookPath("flatpak", e.Get("PATH"), "")
			return []string{flatpak, "run", family.flatpakID}, found
		}
	}
	program := editorPrograms[editor.Target]
	searched := e.Get("PATH")
	if e.OS == "darwin" && program.bundle != "" { // There the command is on the PATH only by choice.
		inBundle := "/Applications/" + program.bundle + ".app/Contents/Resources/app/bin"
		searched += ":" + inBundle + ":" + e.Home() + inBundle
	}
	path, found := e.LookPath(program.command, searched, "")
	return []string{path}, found
}

// remoteEditorCommand finds the server that an editor has put in dir, to work over SSH or in a container.
func remoteEditorCommand(dir string) (command []string, found bool) {
	for _, layout := range []string{"cli/servers/*/server", "bin/*", "bin/*/*"} {
		programs, _ := filepath.Glob(filepath.Join(dir, layout, "bin", "*-server*"))
		if len(programs) > 0 {
			return programs[:1], true
		}
	}
	return nil, false
}

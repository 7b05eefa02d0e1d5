package platform

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/cline/host"
)

// Editor is one way in which an editor that runs Cline can be installed.
type Editor struct {
	Target        string // its --target name
	DataDir       string // holds User/globalStorage
	ExtensionsDir string
}

var editorFamilies = []struct{ target, app, dotFolder, serverFolder, flatpakID, flatpakData string }{
	{"vscode", "Code", ".vscode", ".vscode-server", "com.visualstudio.code", "vscode"},
	{"vscode-insiders", "Code - Insiders", ".vscode-insiders", ".vscode-server-insiders", "", ""},
	{"vscodium", "VSCodium", ".vscode-oss", ".vscodium-server", "com.vscodium.codium", "codium"},
	{"cursor", "Cursor", ".cursor", ".cursor-server", "", ""},
	{"windsurf", "Windsurf", ".windsurf", ".windsurf-server", "", ""},
	{"devin", "Devin", ".devin", ".devin-server", "", ""},
	{"antigravity", "Antigravity", ".antigravity", ".antigravity-server", "", ""},
	{"antigravity-ide", "Antigravity IDE", ".antigravity-ide", ".antigravity-ide-server", "", ""},
}

// Editors returns every place where an editor may keep Cline's data, installed or not.
func (e Env) Editors() []Editor {
	var editors []Editor
	// Only an editor started with this variable is portable, so the ordinary places still count.
	if portable := e.varOr("VSCODE_PORTABLE", ""); portable != "" {
		editors = append(editors, Editor{"portable", e.Join(portable, "user-data"), e.Join(portable, "extensions")})
	}
	home := e.Home()
	appData := e.varOr("VSCODE_APPDATA", e.ConfigDir())
	for _, family := range editorFamilies {
		editors = append(editors, Editor{family.target, e.Join(appData, family.app), e.Join(home, family.dotFolder, "extensions")})
		if e.OS == "linux" && family.flatpakID != "" {
			sandbox := e.Join(home, ".var/app", family.flatpakID)
			extensions := e.Join(sandbox, "data", family.flatpakData, "extensions")
			editors = append(editors, Editor{family.target + "-flatpak", e.Join(sandbox, "config", family.app), extensions})
		}
		server := e.Join(home, family.serverFolder)
		editors = append(editors, Editor{family.target + "-remote", e.Join(server, "data"), e.Join(server, "extensions")})
	}
	codeServer := e.codeServerDir()
	return append(editors, Editor{"code-server", codeServer, e.Join(codeServer, "extensions")})
}

// codeServerDir follows the XDG convention on macOS too, as code-server does.
func (e Env) codeServerDir() string {
	if e.OS == "windows" {
		return e.Join(e.varOr("LOCALAPPDATA", e.Join(e.Home(), "AppData/Local")), "code-server/Data")
	}
	return e.Join(e.varOr("XDG_DATA_HOME", e.Join(e.Home(), ".local/share")), "code-server")
}

// SettingsPath returns the editor's own settings.json.
func (editor Editor) SettingsPath() string {
	return filepath.Join(editor.DataDir, "User", "settings.json")
}

// HasCline reports whether any version of the extension is installed in the editor.
func (editor Editor) HasCline() bool {
	entries, _ := os.ReadDir(editor.ExtensionsDir) // most editors are not there at all
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), host.ExtensionID+"-") })
}

package platform

import (
	"slices"

	"clinectl/internal/cline/host"
)

// The --target names of the file that the SDK hosts read, and of the extension's when a variable parts it from the CLI's.
const (
	SharedTarget    = "shared"
	ExtensionTarget = "extension"
)

// SettingsFile is a place where hosts read MCP servers.
type SettingsFile struct {
	Path   string   `json:"path"`
	Target string   `json:"target"`
	Hosts  host.Set `json:"hosts"`
	Exists bool     `json:"exists"`
	// Override is the variable that moved the file, if one did.
	Override string `json:"override,omitempty"`
}

// SettingsFiles returns every place where a host reads MCP servers. The CLI's file comes first.
func (e Env) SettingsFiles() []SettingsFile {
	files := e.sharedFiles()
	for _, editor := range e.Editors() {
		files = append(files, SettingsFile{Path: e.editorSettings(editor), Target: editor.Target, Hosts: host.ReadsEditorFile})
	}
	for i := range files {
		files[i].Exists = Exists(files[i].Path)
	}
	return files
}

// LiveFiles returns the files that a change goes to: the shared file, and each editor's file that
// exists. When a variable moves the shared file, that file is the only one.
func (e Env) LiveFiles() []SettingsFile {
	files := e.SettingsFiles()
	live := files[:1:1]
	if files[0].Override != "" {
		return live
	}
	for _, file := range files[1:] {
		if !file.Exists {
			continue
		}
		// People link one editor's file to another's; a change must reach it once.
		if i := slices.IndexFunc(live, func(f SettingsFile) bool { return SameFile(f.Path, file.Path) }); i >= 0 {
			live[i].Hosts = live[i].Hosts.Union(file.Hosts)
		} else {
			live = append(live, file)
		}
	}
	return live
}

// ClineDir returns the SDK hosts' own folder.
func (e Env) ClineDir() string { return e.varOr("CLINE_DIR", e.Join(e.Home(), ".cline")) }

// ClineDataDir returns the folder of the SDK hosts' settings and records.
func (e Env) ClineDataDir() string { return e.varOr("CLINE_DATA_DIR", e.Join(e.ClineDir(), "data")) }

// SessionsDir returns the folder in which the SDK hosts keep each task.
func (e Env) SessionsDir() string {
	return e.varOr("CLINE_SESSION_DATA_DIR", e.Join(e.ClineDataDir(), "sessions"))
}

// DefaultSharedFile returns where the shared file is when no variable moves it.
func (e Env) DefaultSharedFile() string {
	return e.Join(e.Home(), ".cline/data/settings", host.SettingsFileName)
}

func (e Env) sharedFiles() []SettingsFile {
	shared := SettingsFile{Path: e.DefaultSharedFile(), Target: SharedTarget, Hosts: host.ReadsSharedFile}
	for _, override := range []struct{ variable, below string }{
		{"CLINE_MCP_SETTINGS_PATH", ""},
		{"CLINE_DATA_DIR", "settings/" + host.SettingsFileName},
		{"CLINE_DIR", "data/settings/" + host.SettingsFileName},
	} {
		if value := e.Get(override.variable); value != "" {
			shared.Path = e.Join(e.Abs(value), override.below)
			shared.Override = override.variable
			break
		}
	}
	// The extension takes only the folder from CLINE_MCP_SETTINGS_PATH.
	extension := shared
	extension.Path = e.Join(shared.Path, "..", host.SettingsFileName)
	if extension.Path == shared.Path {
		return []SettingsFile{shared}
	}
	shared.Hosts = host.ReadsNamedFile
	extension.Hosts = host.ReadsNamedFolder
	extension.Target = ExtensionTarget
	return []SettingsFile{shared, extension}
}

func (e Env) editorSettings(editor Editor) string {
	return e.Join(editor.DataDir, "User/globalStorage", host.ExtensionID, "settings", host.SettingsFileName)
}

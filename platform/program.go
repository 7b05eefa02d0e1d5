package platform

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// LookPath finds a program as a host that starts it in dir, with this PATH, would.
func (e Env) LookPath(command, pathList, dir string) (string, bool) {
	dirs := filepath.SplitList(pathList)
	if strings.ContainsAny(command, "/"+string(filepath.Separator)) {
		dirs = []string{""}
	}
	extensions := []string{""}
	if e.OS == "windows" {
		if dir != "" && !slices.Contains(dirs, "") {
			dirs = append([]string{""}, dirs...) // there the working folder comes before PATH
		}
		extensions = strings.Split(strings.ToLower(cmp.Or(e.Get("PATHEXT"), ".com;.exe;.bat;.cmd")), ";")
		if filepath.Ext(command) != "" {
			extensions = append([]string{""}, extensions...)
		}
	}
	for _, folder := range dirs {
		candidate := filepath.Join(folder, command)
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(e.Abs(dir), candidate)
		}
		for _, extension := range extensions {
			info, err := os.Stat(candidate + extension)
			isFile := err == nil && !info.IsDir()
			if isFile && (e.OS == "windows" || info.Mode()&0o111 != 0) {
				return candidate + extension, true
			}
		}
	}
	return "", false
}

// Shell start-up files put these folders on PATH, so an editor started from the desktop may lack them.
var versionManagers = []struct {
	name, variable string
	folders        []string
}{
	{"nvm", "NVM_DIR", []string{"/.nvm/", "/nvm/versions/"}},
	{"fnm", "FNM_DIR", []string{"/.fnm/", "/fnm/", "/fnm_multishells/"}},
	{"volta", "VOLTA_HOME", []string{"/.volta/"}},
	{"nodenv", "NODENV_ROOT", []string{"/.nodenv/"}},
	{"mise", "MISE_DATA_DIR", []string{"/mise/installs/", "/mise/shims/"}},
	{"asdf", "ASDF_DATA_DIR", []string{"/.asdf/"}},
	{"pyenv", "PYENV_ROOT", []string{"/.pyenv/"}},
	{"rbenv", "RBENV_ROOT", []string{"/.rbenv/"}},
	{"sdkman", "SDKMAN_DIR", []string{"/.sdkman/"}},
	{"conda", "CONDA_PREFIX", []string{"/miniconda3/", "/anaconda3/", "/miniforge3/"}},
	{"Homebrew", "", []string{"/.linuxbrew/"}},
	{"a Nix shell", "", []string{"/nix/store/"}},
	{"a Python virtual environment", "VIRTUAL_ENV", nil},
}

func (e Env) versionManager(dir string) string {
	dir = filepath.ToSlash(dir) + "/"
	for _, manager := range versionManagers {
		root := e.Get(manager.variable)
		if root != "" && strings.HasPrefix(dir, filepath.ToSlash(filepath.Clean(root))+"/") ||
			slices.ContainsFunc(manager.folders, func(folder string) bool { return strings.Contains(dir, folder) }) {
			return manager.name
		}
	}
	if home := filepath.ToSlash(filepath.Clean(e.Home())); len(home) > 1 && strings.HasPrefix(dir, home+"/") {
		return "your shell's profile"
	}
	return ""
}

// DesktopPath returns PATH without the version managers' folders: what an editor started from the desktop can count on.
func (e Env) DesktopPath() string {
	dirs := slices.DeleteFunc(filepath.SplitList(e.Get("PATH")), func(dir string) bool { return e.versionManager(dir) != "" })
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// ManagedProgram is a program that only a version manager's PATH provides.
type ManagedProgram struct {
	Manager string
	Path    string // absolute
	PathVar string // a PATH under which it also finds its interpreter: npx needs node
}

// FindManaged reports whether a bare command is on this PATH only through a version manager.
func (e Env) FindManaged(command string) (ManagedProgram, bool) {
	// On Windows the managers change the account's PATH, which the desktop has too.
	if e.OS == "windows" || strings.Contains(command, "/") {
		return ManagedProgram{}, false
	}
	path, found := e.LookPath(command, e.Get("PATH"), "")
	dir := filepath.Dir(path)
	manager := e.versionManager(dir)
	if !found || manager == "" {
		return ManagedProgram{}, false
	}
	if _, anyway := e.LookPath(command, e.DesktopPath(), ""); anyway {
		return ManagedProgram{}, false
	}
	// fnm's folder is a link that lasts only as long as the shell.
	if lasting, err := filepath.EvalSymlinks(dir); err == nil && manager == "fnm" {
		dir = lasting
	}
	return ManagedProgram{Manager: manager, Path: filepath.Join(dir, command), PathVar: dir + ":/usr/local/bin:/usr/bin:/bin"}, true
}

// FindUnderNVM finds a bare command among nvm's versions of Node, for a shell that has not loaded nvm.
func (e Env) FindUnderNVM(command string) (string, bool) {
	folders, _ := filepath.Glob(e.Join(e.varOr("NVM_DIR", e.Join(e.Home(), ".nvm")), "versions/node/*/bin"))
	slices.Reverse(folders)
	return e.LookPath(command, strings.Join(folders, string(filepath.ListSeparator)), "")
}

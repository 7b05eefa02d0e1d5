package platform

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestSettingsFiles(t *testing.T) {
	const (
		name   = "cline_mcp_settings.json"
		editor = "/User/globalStorage/saoudrizwan.claude-dev/settings/" + name
	)
	for _, test := range []struct{ os, vars, target, want string }{
		{"linux", "", "shared", "/h/.cline/data/settings/" + name},
		{"darwin", "", "shared", "/h/.cline/data/settings/" + name},
		{"windows", "", "shared", "C:/U/.cline/data/settings/" + name},
		{"linux", "CLINE_DIR=/d", "shared", "/d/data/settings/" + name},
		{"linux", "CLINE_DIR=/d,CLINE_DATA_DIR= rel ", "shared", "/w/rel/settings/" + name},
		{"linux", "CLINE_DATA_DIR=/e,CLINE_MCP_SETTINGS_PATH=/f/x.json", "shared", "/f/x.json"},
		{"linux", "CLINE_MCP_SETTINGS_PATH=/f/x.json", "extension", "/f/" + name},
		{"linux", "CLINE_MCP_SETTINGS_PATH= ", "shared", "/h/.cline/data/settings/" + name},
		{"windows", `cline_dir=\\nas\c`, "shared", "//nas/c/data/settings/" + name},
		{"linux", "CLINE_DIR=/d", "vscode", "/h/.config/Code" + editor},
		{"linux", "XDG_CONFIG_HOME=/x", "cursor", "/x/Cursor" + editor},
		{"darwin", "XDG_CONFIG_HOME=/x", "vscode-insiders", "/h/Library/Application Support/Code - Insiders" + editor},
		{"windows", `APPDATA=D:\Roam`, "windsurf", "D:/Roam/Windsurf" + editor},
		{"windows", "", "vscodium", "C:/U/AppData/Roaming/VSCodium" + editor},
		{"linux", "", "vscodium-flatpak", "/h/.var/app/com.vscodium.codium/config/VSCodium" + editor},
		{"darwin", "", "vscode-flatpak", ""},
		{"linux", "", "vscode-remote", "/h/.vscode-server/data" + editor},
		{"windows", "", "cursor-remote", "C:/U/.cursor-server/data" + editor},
		{"windows", `VSCODE_PORTABLE=E:\p`, "portable", "E:/p/user-data" + editor},
		{"darwin", "VSCODE_APPDATA=/a", "vscode", "/a/Code" + editor},
	} {
		env := Env{OS: test.os, Dir: "/w", Vars: append([]string{"HOME=/h", `USERPROFILE=C:\U`}, strings.Split(test.vars, ",")...)}
		if test.os == "windows" {
			test.want = strings.ReplaceAll(test.want, "/", `\`)
		}
		got := ""
		for _, file := range env.SettingsFiles() {
			if file.Target == test.target {
				got = file.Path
			}
		}
		if got != test.want {
			t.Errorf("%s, %q, %s: got %q, want %q", test.os, test.vars, test.target, got, test.want)
		}
	}
}

func TestSkillDirsFollowClineDirForTheSDKHostsAlone(t *testing.T) {
	var got []string
	for _, dir := range (Env{OS: "linux", Dir: "/h", Vars: []string{"HOME=/h", "CLINE_DIR=/d"}}).SkillDirs() {
		got = append(got, dir.Path+" "+dir.Hosts.String())
	}
	if want := []string{"/d/skills cli and extension", "/h/.cline/skills legacy",
		"/h/.agents/skills cli, extension and legacy"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func touch(t *testing.T, path string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o755)); err != nil {
		t.Fatal(err)
	}
}

func TestProjectRoot(t *testing.T) {
	home := t.TempDir()
	touch(t, filepath.Join(home, ".git"))
	touch(t, filepath.Join(home, "repo", ".git"))
	for dir, want := range map[string]string{"repo/a/b": "repo", "plain/a": "plain/a", "": ""} {
		env := Env{OS: runtime.GOOS, Dir: filepath.Join(home, dir), Vars: []string{"HOME=" + home, "USERPROFILE=" + home}}
		if root, ok := env.ProjectRoot(); ok != (want != "") || ok && root != filepath.Join(home, want) {
			t.Errorf("in %q: got %q, %v", dir, root, ok)
		}
	}
}

func TestFindManaged(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("version managers change the account's PATH on Windows")
	}
	home := t.TempDir()
	nvm := filepath.Join(home, ".nvm/versions/node/v22/bin")
	system := filepath.Join(home, "bin")
	for _, path := range []string{nvm + "/npx", nvm + "/both", system + "/both", system + "/plain"} {
		touch(t, path)
	}
	env := Env{OS: "linux", Dir: home, Vars: []string{"PATH=" + nvm + ":" + system}}
	if got, ok := env.FindManaged("npx"); !ok || got.Manager != "nvm" || got.Path != nvm+"/npx" ||
		!strings.HasPrefix(got.PathVar, nvm+":") {
		t.Errorf("got %+v, %v", got, ok)
	}
	outsideHome := map[string]string{"/home/linuxbrew/.linuxbrew/bin": "Homebrew", "/nix/store/0a1b-nodejs/bin": "a Nix shell"}
	for folder, manager := range outsideHome {
		if got := env.versionManager(folder); got != manager {
			t.Errorf("%s comes from %q", folder, got)
		}
	}
	for _, command := range []string{"both", "plain", "missing", nvm + "/npx"} {
		if got, ok := env.FindManaged(command); ok {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

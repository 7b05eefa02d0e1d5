package skillsrc

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clinectl/internal/testutil"
	"clinectl/platform"
)

func TestTreeRefusesWhatCouldLeaveItsFolder(t *testing.T) {
	for _, test := range []struct {
		name, link string
		ok         bool
	}{
		{"docs/a.md", "", true}, {".gitignore", "", true}, {"docs/up", "../SKILL.md", true}, {"docs/top", "..", true}, {"a", "./docs/a.md",
			true},
		{"../a", "", false}, {`..\a`, "", false}, {"x/.GIT/config", "", false},
		{"a", "..", false}, {"docs/a", "../../s/SKILL.md", false}, {"a", "/a", false}, {"a", `C:\a`, false}, {"a", "docs/top/..",
			false}, {"SKILL.md", "a.md", false},
	} {
		files := map[string]entry{"s/SKILL.md": {mode: 0o644}, "s/" + test.name: {mode: 0o644}}
		if test.link != "" {
			files["s/"+test.name] = entry{mode: fs.ModeSymlink, id: test.link}
		}
		_, err := snapshot{files: files, read: func(files []entry) (contents [][]byte, _ error) {
			for _, file := range files {
				contents = append(contents, []byte(file.id))
			}
			return contents, nil
		}}.tree("s")
		if (err == nil) != test.ok {
			t.Errorf("%s -> %s: %v", test.name, test.link, err)
		}
	}
}

// A plain web server can neither send a shallow history nor be asked for one commit.
func TestFetchAnOldCommitFromAPlainWebServer(t *testing.T) {
	testutil.Require(t, "git")
	dir := t.TempDir()
	vars := append(gitVars(testutil.HomeEnv(t.TempDir()), false), "GIT_CONFIG_NOSYSTEM=1", "no_proxy=*")
	git := func(args ...string) string {
		out, err := runGit(t.Context(), vars, "",
			append([]string{"-C", dir, "-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(out))
	}
	git("init")
	for _, version := range []string{"one", "two"} {
		if err := os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("---\ndescription: "+version+"\n---\nBody\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		git("add", ".")
		git("commit", "-m", version)
	}
	git("update-server-info")
	server := httptest.NewServer(http.StripPrefix("/My_Skill.git", http.FileServer(http.Dir(filepath.Join(dir, ".git")))))
	defer server.Close()

	// Inside a git hook these name the person's own repository.
	env := platform.Env{Vars: append(vars, "GIT_DIR="+t.TempDir(), "GIT_OBJECT_DIRECTORY=missing")}
	fetcher := Fetcher{Env: env, Progress: func(string) func() { return func() {} }}
	defer fetcher.Close()
	for ref, want := range map[string]string{"": "two", git("rev-parse", "HEAD~"): "one"} {
		offers, err := fetcher.offers(t.Context(), Source{Location: server.URL + "/My_Skill.git", Ref: ref, Path: "."})
		if err != nil || offers[0].Description != want || offers[0].Name != "my-skill" {
			t.Errorf("ref %q: %v, %v", ref, offers, err)
		}
	}
}

func TestPickPrefersTheCopyNearerTheTopAndDoesNotGuess(t *testing.T) {
	offers := Offers{{Name: "a", Path: "skills/a"}, {Name: "a", Path: "plugins/x/a"}, {Name: "b", Path: "x/b"}, {Name: "b", Path: "y/b"},
		{Name: "c", Path: "see"}}
	for wanted, path := range map[string]string{"a": "skills/a", "A a": "skills/a", "y/b/": "y/b", "see": "see",
		"b": "", "x/b y/b": "", "d": ""} {
		picked, err := offers.Pick(strings.Fields(wanted))
		if (err != nil) != (path == "") || err == nil && (len(picked) != 1 || picked[0].Path != path) {
			t.Errorf("%s: %v, %v", wanted, picked, err)
		}
	}
}

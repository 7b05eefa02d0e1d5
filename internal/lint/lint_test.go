package lint

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/internal/testutil"
	"clinectl/platform"
)

// project writes files into a new project, and returns a Linter that works there.
func newProject(t testing.TB, files map[string]string) Linter {
	t.Helper()
	env, err := platform.Current()
	if err != nil {
		t.Fatal(err)
	}
	env.Dir = t.TempDir()
	env.Vars = testutil.HomeEnv(t.TempDir())
	for name, text := range files {
		path := env.Abs(name)
		if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
			err = os.WriteFile(path, []byte(text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return Linter{Env: env}
}

func run(t testing.TB, linter Linter, paths ...string) diag.Report {
	t.Helper()
	report, err := linter.Run(t.Context(), paths)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// skillCase is a skill folder with the verdicts of each host's own code.
type skillCase struct {
	ID, Dir string
	Files   map[string]string
	Loads   map[string]bool
	Cut     bool
}

// installCases puts every case into one project's skills folder.
func installCases(t *testing.T) (Linter, []skillCase) {
	t.Helper()
	data, err := os.ReadFile("../../testdata/cases/skills.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var cases []skillCase
	files := map[string]string{}
	for line := range bytes.Lines(data) {
		var c skillCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
		for name, text := range c.Files {
			files[".cline/skills/"+c.Dir+"/"+name] = text
		}
	}
	return newProject(t, files), cases
}

func TestVerdictsAndErrorsAgreeWithTheCases(t *testing.T) {
	linter, cases := installCases(t)
	for _, c := range cases {
		report := run(t, linter, ".cline/skills/"+c.Dir)
		if len(report.Files) != 1 {
			t.Errorf("%s: checked %v, want one file", c.ID, report.Files)
			continue
		}
		for name, loads := range c.Loads {
			blamed := slices.ContainsFunc(report.Findings, func(f diag.Finding) bool {
				return f.Severity == diag.SeverityError && slices.Contains(f.Hosts, name)
			})
			if report.Files[0].Loads[name] != diag.VerdictOf(loads) || blamed == loads {
				t.Errorf("%s: %s should load it: %v; got %+v", c.ID, name, loads, report)
			}
		}
		if slices.ContainsFunc(report.Findings, func(f diag.Finding) bool { return f.Rule == "skill-truncated" }) != c.Cut {
			t.Errorf("%s: should be cut: %v; got %+v", c.ID, c.Cut, report.Findings)
		}
	}
}

func TestTheRealClineLoadsWhatLintSaysBeforeAndAfterFixing(t *testing.T) {
	linter, _ := installCases(t)
	// Cline does not list a disabled skill; whether it finds skill.md depends on the file system; of two with one name it lists one.
	for _, dir := range []string{"enabled-false", "disabled-yes", "lower-case-file"} {
		if err := os.RemoveAll(linter.Env.Abs(".cline/skills/" + dir)); err != nil {
			t.Fatal(err)
		}
	}
	compare := func() (loaded int, report diag.Report) {
		var listed []struct{ Path string }
		if err := json.Unmarshal(testutil.Cline(t, linter.Env.Home(), linter.Env.Dir, "config", "skills", "--json"), &listed); err != nil {
			t.Fatal(err)
		}
		inCline := map[string]bool{}
		inLint := map[string]bool{}
		for _, skill := range listed {
			inCline[realPath(skill.Path)] = true
		}
		report = run(t, linter, ".")
		for _, file := range report.Files {
			if file.Loads[string(host.CLI)] == diag.Yes {
				inLint[realPath(linter.Env.Abs(file.Path))] = true
			}
		}
		if !maps.Equal(inCline, inLint) {
			t.Fatalf("Cline loads %q\nlint says %q", slices.Sorted(maps.Keys(inCline)), slices.Sorted(maps.Keys(inLint)))
		}
		return len(listed), report
	}
	before, report := compare()
	changes := linter.Fixes(report, func(diag.Finding) bool { return true })
	if _, err := (store.Store{Dir: t.TempDir()}).Apply(t.Context(), "fix", changes...); err != nil {
		t.Fatal(err)
	}
	if after, _ := compare(); after <= before {
		t.Errorf("Cline loads %d skills after the fixes, and %d before", after, before)
	}
}

func TestFixLeavesAnOverlappingFindingForTheNextRound(t *testing.T) {
	replace := func(data []byte, old, text string) []diag.Finding {
		i := bytes.Index(data, []byte(old))
		if i < 0 {
			return nil
		}
		return []diag.Finding{diag.Finding{}.WithFix(diag.Edit{Start: i, End: i + len(old), New: text})}
	}
	fixed := Fix([]byte("abc xyz"), func(data []byte) []diag.Finding {
		return slices.Concat(replace(data, "z", "!"), replace(data, "ab", "b"), replace(data, "bc", "C"))
	})
	if string(fixed) != "C xy!" {
		t.Errorf("got %q", fixed)
	}
}

func TestAnUnreadableFolderIsOneFinding(t *testing.T) {
	linter := newProject(t, map[string]string{"closed/SKILL.md": "x", "open/SKILL.md": "---\nname: open\ndescription: x\n---\nx"})
	closed := linter.Env.Abs("closed")
	if err := os.Chmod(closed, 0); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Chmod(closed, 0o755) })
	if _, err := os.ReadDir(closed); err == nil {
		t.Skip("this user can read any folder")
	}
	if report := run(t, linter, "."); len(report.Files) != 1 || len(report.Findings) != 1 || report.Findings[0].Rule != ruleUnreadable.ID {
		t.Errorf("got %+v", report)
	}
}

func TestALiveFileIsHeldToTheHostsThatReadIt(t *testing.T) {
	const onlySDKLoadsIt = `{"mcpServers": {"a": {"type": "stdio", "command": "a", "timeout": 0}}}`
	linter := newProject(t, map[string]string{"live.json": onlySDKLoadsIt, "other.json": onlySDKLoadsIt})
	linter.Env.Vars = append(linter.Env.Vars, "CLINE_MCP_SETTINGS_PATH="+linter.Env.Abs("live.json"))
	if report := run(t, linter, "live.json"); diag.Fails(report.Findings, false) {
		t.Errorf("the CLI's file: %+v", report.Findings)
	}
	if report := run(t, linter, "other.json"); !diag.Fails(report.Findings, false) {
		t.Errorf("another file: %+v", report.Findings)
	}
}

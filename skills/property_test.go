package skills

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/testutil/seeded"
)

// checkInvariants holds for any bytes at all.
func checkInvariants(t testing.TB, text string) {
	t.Helper()
	file, findings := Lint(demoPath, []byte(text), LintOptions{Exists: func(string) bool { return false }})
	for name, verdict := range file.Loads {
		blamed := slices.ContainsFunc(findings, func(f diag.Finding) bool {
			return f.Severity == diag.SeverityError && slices.Contains(f.Hosts, name)
		})
		garbage := len(findings) == 1 && (findings[0].Rule == ruleNotText.ID || findings[0].Rule == ruleLimit.ID)
		if blamed == (verdict == diag.Yes) && !garbage {
			t.Errorf("%q: the verdict of %s is %v, with the findings %v", text, name, verdict, findings)
		}
	}
	before := parse("demo", text)
	after := parse("demo", repaired(t, text))
	if lost := before.Loads.Without(after.Loads); len(lost) > 0 {
		t.Errorf("%q: fixing it loses %s: %q", text, lost, after.text)
	}
	if before.block.found && !strings.HasSuffix(after.text, text[before.block.end+1:]) {
		t.Errorf("%q: fixing it changes the body: %q", text, after.text)
	}
}

func TestGeneratedSkillsKeepTheInvariants(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(3, 4))
	for range *generated {
		checkInvariants(t, generateSkill(r))
	}
}

func FuzzLint(f *testing.F) {
	for _, c := range readCases(f) {
		if text := c.Files[host.SkillFileName]; len(text) < 1000 {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkInvariants(t, text)
		if edited, err := SetField([]byte(text), "description", "new: text"); err == nil {
			if field, _ := Parse("demo", edited).Field("description"); field.Value() != "new: text" {
				t.Errorf("%q became %q", text, edited)
			}
		}
	})
}

func anyText() *rapid.Generator[string] {
	return rapid.OneOf(rapid.String(), rapid.SampledFrom(sampleValues), rapid.StringOf(rapid.RuneFrom([]rune("a1 :#-'\"\\\n\t.e_"))))
}

func TestSetFieldStoresAnyTextAndKeepsTheRest(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		old := rapid.SampledFrom([]string{"", " plain", " 'quoted'", " one\n  two", " >-\n  one\n\n  two", "\n  below", " a: b",
			" [a,\n  b]"}).Draw(t, "old")
		end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		text := strings.ToValidUTF8(anyText().Draw(t, "text"), "\ufffd")
		file := func(value string) string {
			return bom.Mark + strings.ReplaceAll(withFields("# above\ndescription:"+value+"\n\n# below\nname: demo # beside\n"), "\n", end)
		}
		edited, err := SetField([]byte(file(old)), "description", text)
		if field, _ := Parse("demo", edited).Field("description"); err != nil || field.Value() != text ||
			string(edited) != file(" "+Scalar(text)) {
			t.Fatalf("got %q, %v", edited, err)
		}
	})
}

func TestAScalarRaisesNoFinding(t *testing.T) {
	for _, text := range append([]string{"Plan C:\nship", `C:\temp: "x"`, "zero\u200bwidth"}, sampleValues...) {
		if findings := lintDemo(described(Scalar(text))); host.Trim(text) != "" && len(findings) > 0 {
			t.Errorf("%q: %v", text, findings)
		}
	}
}

func TestTheHostsReadAScalarBack(t *testing.T) {
	t.Parallel()
	var files [][]byte
	for seed := range 1000 {
		files = append(files, []byte(described(Scalar("x"+anyText().Example(seed)))), []byte(described(Scalar(anyText().Example(seed)))))
	}
	compareWithHosts(t, files)
}

func TestAddingAndDeletingAFieldRestoresTheBytes(t *testing.T) {
	for _, text := range []string{withBody("x"), withFields("  name: demo\n"), withField("notes: |\n  one\n# end"),
		strings.ReplaceAll(withBody("x"), "\n", "\r\n")} {
		disabled, err := SetFlag([]byte(text), "disabled", true)
		if err != nil || !Parse("demo", disabled).Disabled {
			t.Fatalf("%q became %q, %v", text, disabled, err)
		}
		if restored, err := DeleteField(disabled, "disabled"); err != nil || string(restored) != text {
			t.Errorf("%q came back as %q, %v", text, restored, err)
		}
	}
}

func TestAnEditThatCouldHarmIsRefused(t *testing.T) {
	for _, text := range []string{withFields("{name: demo}\n"), "---\nname: demo\n\nNever closed.\n", withFields("- a list\n")} {
		if edited, err := SetFlag([]byte(text), "disabled", true); err == nil {
			t.Errorf("%q became %q", text, edited)
		}
	}
}

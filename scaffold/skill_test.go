package scaffold

import (
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/testutil/seeded"
	"clinectl/platform"
	"clinectl/skills"
)

func TestEverySkillTemplateTakesAnyDescription(t *testing.T) {
	env := platform.Env{Dir: t.TempDir()}
	folder := filepath.Join(env.Dir, ".cline", "skills", "demo")
	awkward := rapid.SampledFrom([]string{": ", " #", "\n---\n", `"`, "'", `\`, "{{dir}}", "DESCRIPTION-TO-COME", "\t", "- ", "null", "🚀"})
	seeded.Check(t, func(t *rapid.T) {
		skill := Skill{Folder: folder, Template: rapid.SampledFrom(SkillTemplates(env)).Draw(t, "template")}
		for skills.CheckField("description", skill.Description) != nil {
			skill.Description = awkward.Draw(t, "start") + rapid.StringN(0, 50, -1).Draw(t, "text") + awkward.Draw(t, "end")
		}
		tree, err := skill.Tree()
		if err != nil {
			t.Fatal(err)
		}
		data := tree[host.SkillFileName].Data
		if parsed := skills.Parse("demo", data); parsed.Description != host.Trim(skill.Description) || len(parsed.Loads) != len(host.All) {
			t.Fatalf("%s loads on %v as %q", data, parsed.Loads, parsed.Description)
		}
		_, findings := skills.Lint(filepath.Join(folder, host.SkillFileName), data, skills.LintOptions{Exists: tree.Has})
		// No template can help a finding on the description itself, such as hidden characters.
		const descriptionLine = 3
		if slices.ContainsFunc(findings, func(f diag.Finding) bool { return f.Line != descriptionLine }) {
			t.Fatalf("%s: %v", data, findings)
		}
	})
}

package skills

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
	"clinectl/internal/testutil/seeded"
)

func TestEnable(t *testing.T) {
	for fields, want := range map[string]string{
		"disabled: true\n":                  "",
		"enabled: false\n":                  "",
		"disabled: true\nenabled: false\n":  "",
		"disabled: yes\n":                   "", // for which the SDK hosts drop the skill
		"disabled: true # until it works\n": "disabled: false # until it works\n",
		"enabled: false # off\n":            "enabled: true # off\n",
		"disabled: false\nenabled: false\n": "disabled: false\nenabled: false\n",
	} {
		got, err := Enable([]byte("---\nname: a\n" + fields + "---\nBody\n"))
		if err != nil || string(got) != "---\nname: a\n"+want+"---\nBody\n" {
			t.Errorf("%q gave %q, %v", fields, got, err)
		}
	}
}

func TestEnableUndoesDisable(t *testing.T) {
	fields := []string{"name: a\n", "# note\n", "description: >\n  folded\n", "metadata:\n  disabled: true\n", "license: 'MIT' # why\n",
		"enabled: true\n"}
	seeded.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfDistinct(rapid.SampledFrom(fields), rapid.ID).Draw(t, "fields"), "")
		if text != "" {
			text = "---\n" + text + "---\n"
		}
		text = rapid.SampledFrom([]string{"", bom.Mark}).Draw(t, "start") + text + "Body\ndisabled: true\n"
		text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
		disabled, err := Disable([]byte(text))
		if skill := Parse("a", disabled); err != nil || !skill.Disabled || !skill.Loads.Has(host.CLI) {
			t.Fatalf("disabled: %q, %v", disabled, err)
		}
		if enabled, err := Enable(disabled); err != nil || string(enabled) != text {
			t.Fatalf("enabled: %q, %v", enabled, err)
		}
	})
}

func TestCheckName(t *testing.T) {
	for name, valid := range map[string]bool{
		"a": true, "pdf-2-text": true, strings.Repeat("a", 64): true,
		"": false, "A": false, "-a": false, "a-": false, "a--b": false, "a_b": false, "é": false, "..": false,
		strings.Repeat("a", 65): false,
	} {
		if err := CheckName(name); (err == nil) != valid {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestCheckFieldCountsCharacters(t *testing.T) {
	if err := CheckField("description", strings.Repeat("中", 1024)); err != nil {
		t.Error(err)
	}
	if CheckField("description", strings.Repeat("a", 1025)) == nil {
		t.Error("1,025 characters passed")
	}
}

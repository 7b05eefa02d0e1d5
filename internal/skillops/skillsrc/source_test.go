package skillsrc

import (
	"strings"
	"testing"

	"clinectl/platform"
)

func TestParseSource(t *testing.T) {
	const repo = "https://github.com/acme/skills"
	env := platform.Env{Dir: t.TempDir()}
	for text, want := range map[string]Source{
		"acme/skills":                         {Location: repo, Path: "."},
		"acme/skills/":                        {Location: repo, Path: "."},
		"acme/skills/docs/pdf":                {Location: repo, Path: "docs/pdf"},
		"www.GitHub.com/acme/skills?tab=x#y":  {Location: repo, Path: "."},
		repo + ".git":                         {Location: repo + ".git", Path: "."},
		repo + "/tree/main":                   {Location: repo, Path: ".", Ref: "main"},
		repo + "/tree/main/my%20skill/":       {Location: repo, Path: "my skill", Ref: "main"},
		repo + "/blob/fix/typos/pdf/SKILL.md": {Location: repo, Path: "pdf", Ref: "fix/typos"},
		"git@example.com:acme/skills.git":     {Location: "git@example.com:acme/skills.git", Path: "."},
		"ssh://git@example.com:22/skills":     {Location: "ssh://git@example.com:22/skills", Path: "."},
	} {
		got, err := ParseSource(env, " "+text+"\n", "")
		if got.linkTail != "" {
			got = got.withLinkResolved([]string{"main", "fix/typo", "fix/typos", "main/my"})
		}
		if err != nil || got != want {
			t.Errorf("%q gave %#v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "pdf", "./missing", "--upload-pack=x:y", "ext::sh -c x", "helper://x/y",
		"acme/skills/../../x", "a:b\nc"} {
		if got, err := ParseSource(env, text, ""); err == nil {
			t.Errorf("%q gave %#v", text, got)
		}
	}
}

func TestSourceStringHasNoCredentials(t *testing.T) {
	for location, want := range map[string]string{
		"https://token@example.com/r":   "https://example.com/r",
		"ssh://git:word@example.com/r":  "ssh://git@example.com/r",
		"git@example.com:acme/skills.r": "git@example.com:acme/skills.r",
	} {
		if got := (Source{Location: location}).String(); got != want {
			t.Errorf("%s gave %s", location, got)
		}
	}
}

func FuzzParseSource(f *testing.F) {
	f.Add("acme/skills/tree/main/pdf")
	f.Add("git@example.com:r")
	env := platform.Env{Dir: f.TempDir()}
	f.Fuzz(func(t *testing.T, text string) {
		source, err := ParseSource(env, text, "")
		if err != nil {
			return
		}
		if source.linkTail != "" {
			source = source.withLinkResolved(nil)
		}
		// What add writes, sync must be able to read.
		pin := Pin{Source: source.String(), Ref: source.Ref, Path: source.Path, Commit: strings.Repeat("a", 40),
			Fingerprint: fingerprint("", nil)}
		if err := pin.check("a"); err != nil {
			t.Errorf("%#v: %v", pin, err)
		}
	})
}

package skills

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
	"clinectl/internal/lazy"
	"clinectl/internal/testutil/seeded"
)

const splitHead = "---\nname: big\ndescription: Big\n---\n"

func prose(units int) string { return strings.Repeat("word word word word\n", units/20) + "\n" }

func splitText(text string, choice Choice) (Split, bool) {
	return parse("big", text).split(".cline/skills/big", choice, func(string) bool { return false })
}

func TestSplitChoosesWhatToMove(t *testing.T) {
	var many strings.Builder
	for i := range 200 {
		fmt.Fprintf(&many, "## Step %d\n\n%s", i, prose(60))
	}
	steps := "## Step 1\n" + prose(3000) + "## Step 2: Write examples\n" + prose(3000)
	for name, test := range map[string]struct {
		body   string
		choice Choice
		want   string
	}{
		"an aside, and not the longer procedure": {body: "# T\n" + steps + "## Troubleshooting\n" + prose(2500), want: "troubleshooting"},
		"examples before warnings": {body: "## Pitfalls\n" + prose(1500) + steps + "## Examples\n" + prose(1000),
			want: "examples"},
		"an example inside a step": {body: steps + "### Example\n" + prose(2500), want: "example"},
		"not the title":            {body: "# API reference\n" + steps + "## Step 3\n" + prose(3000), want: "continued"},
		"asides, and then the end": {body: "Text\n\nFAQ\n---\n" + prose(900) + steps + "## Step 3\n" + prose(3000),
			want: "faq continued"},
		"the end, without headings":       {body: strings.Repeat(prose(500), 20), want: "continued"},
		"the end, of many short sections": {body: many.String(), want: "continued"},
		"all of one code block":           {body: "```\n## A\n" + prose(9000) + "```\n", want: "continued"},
		"around a section that is kept": {
			body: steps + "## FAQ\n" + prose(2500) + "## End\n" +
				prose(900), choice: Choice{Keep: []string{"faq"}}, want: "continued continued-2",
		},
		"names that clash or are unusable": {
			body: "## Ü\n" + prose(9000) + "## 中\n" + prose(900) + "## Skill\n" +
				prose(900), choice: Choice{Move: []string{"## ü", "中", "skill"}},
			want: "section section-2 skill-section",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, part := range checkSplit(t, splitHead+test.body, test.choice).Parts {
				got = append(got, strings.TrimSuffix(strings.TrimPrefix(part.Path, "docs/"), ".md"))
			}
			if strings.Join(got, " ") != test.want {
				t.Errorf("moved %v, want %v", got, test.want)
			}
		})
	}
}

func TestSplitCannotShortenADescription(t *testing.T) {
	if _, ok := splitText("---\ndescription: "+strings.Repeat("x", 9000)+"\n---\n## A\n"+prose(500), Choice{}); ok {
		t.Error("the split claims to fit")
	}
}

func TestSplitRepeatsLinkDefinitionsWhereTheyAreUsed(t *testing.T) {
	const start, end = "Read the [guide][G].\n\n[api]: <a b.md>\n\n", "See the [api].\n\n[g]: https://example.com/guide\n[unused]: x.md\n"
	for _, middle := range []string{"## A\na\n## Reference\n" + prose(9000), strings.Repeat(prose(500), 20)} {
		split := checkSplit(t, splitHead+start+middle+end, Choice{})
		if kept := string(split.data); !strings.Contains(kept, "\n\n[g]: https://example.com/guide\n") || strings.Contains(kept, "unused") {
			t.Errorf("SKILL.md ends in %q", kept[len(kept)-150:])
		}
		if moved := string(split.Parts[0].data); !strings.Contains(moved, "\n\n[api]: <a b.md>\n\n") {
			t.Errorf("the part starts with %.200q", moved)
		}
	}
}

var leadingDefinitions = lazy.Pattern(`^(\[.*\]: .*\n)+\r?\n`)

// checkSplit demands that the result fits and loads, and that putting each part back gives the original bytes.
func checkSplit(t rapid.TB, text string, choice Choice) Split {
	t.Helper()
	before := parse("big", text)
	split, ok := splitText(text, choice)
	after := Parse("big", split.data)
	if !ok || after.Length > host.MaxActivation || !slices.Equal(after.Loads, before.Loads) || after.Description != before.Description {
		t.Fatalf("ok %v, length %d, loads on %v", ok, after.Length, after.Loads)
	}
	restored := string(split.data)
	for _, part := range slices.Backward(split.Parts) {
		head, tail, found := strings.Cut(restored, part.pointer)
		_, moved, _ := strings.Cut(string(part.data), "-->"+newline(text)+newline(text))
		repeated := len(moved) - (part.end - part.start) // link definitions and the heading, which are in both files
		if !found || !strings.Contains(part.pointer, part.Path) ||
			!strings.HasSuffix(head, leadingDefinitions().ReplaceAllString(moved[:repeated], "")) {
			t.Fatalf("no pointer to %s follows its heading", part.Path)
		}
		restored = head + moved[repeated:] + tail
	}
	if restored != text {
		t.Fatalf("the parts do not add up to the original")
	}
	return split
}

func TestSplitFitsAndLosesNothing(t *testing.T) {
	pieces := []string{
		"## Examples\n", "### FAQ\n", "# One\n", "## Two\n", "### Three ###\n", "Under\n---\n", "Two\nlines\n===\n", "##\n",
		"  ## Indented\n", "\n", "---\n", "> ## Quoted\n", "[ref]: a.md\n", "[ref]\n",
		"```\n# code\n```\n", "- item\n\n  ## nested\n", "<!--\n## hidden\n-->\n", prose(300), prose(2500), strings.Repeat("🚀中", 900) +
			"\n\n",
	}
	seeded.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{splitHead, bom.Mark + splitHead, ""}).Draw(t, "head") + "Start.\n"
		for parse("big", text).Length <= host.MaxActivation {
			text += strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 40).Draw(t, "pieces"), "") + prose(100)
		}
		if rapid.Bool().Draw(t, "no last line end") {
			text = strings.TrimRight(text, "\n")
		}
		if rapid.Bool().Draw(t, "crlf") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		split := checkSplit(t, text, Choice{Move: rapid.SliceOfN(rapid.SampledFrom([]string{"Two", "Under"}), 0, 1).Draw(t, "move")})
		if strings.Contains(text, "\r") && strings.Count(string(split.data), "\n") != strings.Count(string(split.data), "\r\n") {
			t.Fatalf("the line ends are mixed")
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add("# T\n## A\n", "## B\nb\n")
	f.Add("```\n", "```\nA\n===")
	f.Fuzz(func(t *testing.T, before, after string) { checkSplit(t, splitHead+before+prose(8200)+after, Choice{}) })
}

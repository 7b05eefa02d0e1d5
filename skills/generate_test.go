package skills

import (
	"math/rand/v2"
	"strings"
)

// The pieces of generated skills: what people write, and where YAML parsers are known to part ways.
var (
	sampleKeys = []string{
		"description", "description", "description", "name", "disabled", "enabled", "license", "metadata", "argument-hint",
		`"description"`, "'name'", "Description", "a b", "1", `"1"`, "<<", "true", "null",
	}
	sampleValues = []string{
		"demo", "Does a thing.", "Use when: asked", "ends with:", "a:b", "http://x.test/a?b=c#d", "C# code", "issue #12", "x # note",
		"#first",
		"true", "False", "TRUE", "yes", "no", "null", "~", "", "0", "404", "1.0", "1.2.3", "1e3", "1_000", "0b11", "0x1F", "0o17", "010",
		"-0x1", "+1", ".5", "-.5", "1.", ".inf", ".NaN", "1_", "1:30", "2026-01-15",
		`""`, `" "`, `"a: b"`, `'it''s'`, `'it's'`, `"say "hi" now"`, `"Ship it" now`, `"a\nb"`, `"C:\Users"`, `"\d+"`, `"it\'s"`, `"\/"`,
		`"\ud83d\ude80"`, `"\u00e9"`, `"\\ud83d"`, `"open`, `"x"#c`, `"x" # c`,
		"[a, b]", "[a] [b]", "[a, b,]", "[]", "{}", `{"a":"b","c":["d"]}`, "{a: 1, a: 2}", "{a:1}", "[a: b]", "[http://x.test/a?b]",
		"[Bash(git:*), Read]", "[a", "{{name}}", "[*.ts]", "[a]#c",
		"*.ts", "**Bold** text", "`code`", "@user", "%x", "!foo bar", "!", "! 12", "!!str 12", "!!int 12", "!!float 1", "!!bool true",
		"&a text", "&a", "*a", "& b", "&a.b c", "- item", "-", "-x", "? x", "?x", ":x", ": x", ",x", "]", "=",
		"<b>x</b>", "> quote", "| pipe",
		"|\n  one\n  two", ">-\n  one\n\n  two: x", "|+\n  one\n", ">", "|2\n   one", "| # c\n  one", "|\n    deep\n  shallow", "|\none",
		"|\n  \tone", "|\n\tone", ">\n\n  one\n # c", "|#c\n  one",
		"one\n  two", "one\n  two: x", "one\ntwo", "one\n\ttwo", "one\n \ttwo", "one\n  - two", "one # c\n  two", "one\n  # c", "\n  one",
		"\n  \"one\"", "\n\"one\"", "\n- a\n- b", "\n  - a\n  - b: c", "\n  a: b\n  c: d", "\n  a: b\n c: d", "\n  a: b: c",
		"\n\ta: b", "\n  a: \"x\n  y\"",
		"\"one\n  two\"", "\"one\ntwo\"", "'one\n\ntwo'", "\"one\n\ttwo\"", "\"one\\\n  two\"", "[\n  a,\n  b\n]", "[\na,\nb\n]",
		"{\n  \"a\": 1\n}", "[a\nb]", "\n  a: [\n    b\n  ]", "\n  a: [\n    b\n]", "[\n\ta\n]",
		"é 中 🚀", "a\u00a0b", "\u00a0", "a\u0085b", "a\u2028b", "a\ufeffb", "a\x01b", "a\x7fb", "\"a\x1bb\"", "a\tb", "a\t",
		"a\t# c", "a:\tb", "a\xe9b",
	}
	sampleLines = []string{"", "  ", "\t", "# comment", "  # comment", "\t# comment", "...", "plain words", "- item", "name:demo", "--",
		"? a\n: b"}
	sampleOpens = []string{"\n---\n", " ---\n", "--- \n", "----\n", "\ufeff---\n", "\ufeff\n---\n", "\ufeff\ufeff---\n",
		"x\n---\n", "", "---\n\n", "---\n---\n"}
	sampleCloses = []string{"---", "---\n", "---\n \u00a0\n", "--- body", "----\n", " ---\nbody", "...\nbody", "",
		"---\n\u0085", "---\nbody\n---\nmore"}
)

// generateSkill returns a SKILL.md for the folder "demo" that is sound but for one or two oddities.
func generateSkill(r *rand.Rand) string {
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	usually := func(common string, others ...string) string {
		if r.IntN(8) > 0 {
			return common
		}
		return pick(others)
	}
	lines := []string{"name: demo", "description: Does a thing."}
	for range 1 + r.IntN(4)/3 {
		key := pick(sampleKeys)
		line := usually(key+usually(": ", ":  ", ":\t", " : ")+pick(sampleValues)+usually("", " ", " # c"), sampleLines...)
		switch {
		case key == "name" && r.IntN(8) > 0:
			lines[0] = line
		case key == "description" && r.IntN(8) > 0:
			lines[1] = line
		default:
			lines = append(lines, line)
		}
	}
	r.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	yaml := strings.Join(lines, "\n")
	if r.IntN(20) == 0 {
		yaml = "  " + strings.ReplaceAll(yaml, "\n", "\n  ")
	}
	text := usually("---\n", sampleOpens...) + yaml + "\n" + usually("---\n\nDo it.\n", sampleCloses...)
	return strings.ReplaceAll(text, "\n", usually("\n", "\r\n"))
}

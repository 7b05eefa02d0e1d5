package skills

import "testing"

// BenchmarkFrontmatter compares the short cut with the parser. Set the difference against lint's BenchmarkRun, of 1,000 skills.
func BenchmarkFrontmatter(b *testing.B) {
	const text = "name: review\ndescription: Reviews a change. Use when a review is asked for.\n"
	b.Run("flat", func(b *testing.B) {
		for b.Loop() {
			if fields, ok := readFlat(text, 0); !ok || len(fields) != 2 {
				b.Fatal(fields)
			}
		}
	})
	b.Run("parser", func(b *testing.B) {
		for b.Loop() {
			if doc, failure := load(text, 0); failure != nil || len(doc.check()) > 0 || len(doc.fields()) != 2 {
				b.Fatal(failure)
			}
		}
	})
}

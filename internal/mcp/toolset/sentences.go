package toolset

import (
	"slices"
	"strings"

	"clinectl/internal/lazy"
)

var (
	// A paragraph ends at a blank line, and before an item of a list or a label such as "Args:".
	paragraphEnd = lazy.Pattern(`\n\s*\n|\n\s*(?:[-*•#]|\d+[.)] |[\w ()]{1,30}:\s)`)
	sentenceEnd  = lazy.Pattern(`[.!?]["')]?\s+|[。！？]`)
)

// splitSentences returns the sentences of text, each on one line. A sentence that is only a label,
// such as "WARNING:", stays with the one after it.
func splitSentences(text string) []string {
	var sentences []string
	label := ""
	for _, paragraph := range splitParagraphs(text) {
		for _, sentence := range splitParagraph(paragraph) {
			sentence = strings.Join(strings.Fields(label+" "+sentence), " ")
			label = ""
			switch {
			case strings.HasSuffix(strings.TrimRight(sentence, "*"), ":"):
				label = sentence
			case sentence != "":
				sentences = append(sentences, sentence)
			}
		}
	}
	if label != "" {
		sentences = append(sentences, label)
	}
	return sentences
}

func splitParagraphs(text string) []string {
	var paragraphs []string
	start := 0
	for _, match := range paragraphEnd().FindAllStringIndex(text, -1) {
		paragraphs = append(paragraphs, text[start:match[0]])
		start = match[0]
	}
	return append(paragraphs, text[start:])
}

func splitParagraph(paragraph string) []string {
	abbreviations := []string{"e.g", "i.e", "eg", "vs", "ex", "approx", "incl"}
	var sentences []string
	start := 0
	for _, match := range sentenceEnd().FindAllStringIndex(paragraph, -1) {
		before := paragraph[start:match[0]]
		lastWord := before[strings.LastIndexAny(before, " \n(")+1:]
		isListNumber := strings.Trim(before, " \t\n0123456789") == ""
		if !isListNumber && !slices.Contains(abbreviations, strings.ToLower(lastWord)) {
			sentences = append(sentences, paragraph[start:match[1]])
			start = match[1]
		}
	}
	return append(sentences, paragraph[start:])
}

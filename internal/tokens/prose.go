package tokens

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"clinectl/internal/lazy"
)

// piece matches what the o200k tokenizer never merges with its neighbours: a word with the space or
// mark before it, up to three digits, a run of marks, or white space.
var piece = lazy.Pattern(`[^\r\n\pL\pN]?(?:\p{Lu}*[\p{Ll}\p{Lo}\p{Lm}\pM]+|\p{Lu}+)` +
	`|\pN{1,3}| ?[^\s\pL\pN]+[\r\n/]*|\s*[\r\n]+|\s+`)

// What a piece costs beyond its one token. These were fitted to the rules of public repositories.
const (
	perLeadingMark = 0.51
	perLongLetter  = 0.06 // past the seventh
	perCapital     = 0.20 // past the second
	perIdeograph   = 0.78
	perOtherLetter = 0.13 // neither ASCII nor an ideograph
	perMarkChange  = 0.26 // past the first, in a run of marks
	perSymbol      = 0.31 // such as an emoji
)

// EstimateProse is Estimate for Markdown, such as a rule. Estimate suits JSON better.
func EstimateProse(text string) int {
	total := 0.0
	for _, one := range piece().FindAllString(text, -1) {
		total++
		switch {
		case strings.ContainsFunc(one, unicode.IsLetter):
			total += wordExtra(one)
		case !strings.ContainsFunc(one, unicode.IsDigit):
			total += marksExtra(strings.TrimSpace(one))
		}
	}
	return int(math.Round(total))
}

func wordExtra(word string) (extra float64) {
	const firstIdeograph = 0x2e80
	var letters, capitals int
	for i, r := range word {
		switch {
		case !unicode.IsLetter(r):
			if i == 0 && r != ' ' {
				extra += perLeadingMark
			}
		case r >= firstIdeograph:
			extra += perIdeograph
		case r >= utf8.RuneSelf:
			extra += perOtherLetter
		case unicode.IsUpper(r):
			capitals++
			letters++
		default:
			letters++
		}
	}
	return extra + perLongLetter*float64(max(letters-7, 0)) + perCapital*float64(max(capitals-2, 0))
}

func marksExtra(marks string) (extra float64) {
	const firstSymbol = 0x2100
	changes := 0
	previous, _ := utf8.DecodeRuneInString(marks)
	for _, r := range marks {
		if r != previous {
			changes++
		}
		if r >= firstSymbol {
			extra += perSymbol
		}
		previous = r
	}
	return extra + perMarkChange*float64(max(changes-1, 0))
}

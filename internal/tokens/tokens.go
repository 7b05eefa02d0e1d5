// Package tokens estimates how many tokens a text takes, without a vocabulary.
package tokens

import (
	"unicode"
	"unicode/utf8"
)

type class int

const (
	space class = iota
	letter
	digit
	mark
)

// Estimate splits text as the o200k tokenizer does, into words, numbers and runs of marks, and counts each by its length.
func Estimate(text string) int {
	count := 0
	length := 0
	before := 0 // the lengths of this run and the one before
	current := space
	previous := space
	last := ' '
	closeRun := func() {
		switch {
		case length == 0:
		case current == letter && previous == mark && before == 1: // a lone mark joins the word after it
			count += (length - 1) / bytesPerWord
		case current == letter:
			count += 1 + (length-1)/bytesPerWord
		case current == digit:
			count += (length + 2) / 3
		case current == mark:
			count += (length + 3) / 4
		case length > 1 || last == '\n': // a single space joins what follows
			count++
		}
	}
	for _, r := range text {
		if next := classOf(r); next != current || unicode.IsUpper(r) && unicode.IsLower(last) {
			closeRun()
			previous = current
			before = length
			current = next
			length = 0
		}
		length++
		last = r
		if r >= utf8.RuneSelf {
			length += 2*utf8.RuneLen(r) - 2 // the vocabulary has few long words in other scripts
		}
	}
	closeRun()
	return count
}

// bytesPerWord is the length up to which a word is mostly one token.
const bytesPerWord = 9

func classOf(r rune) class {
	switch {
	case unicode.IsSpace(r):
		return space
	case unicode.IsLetter(r):
		return letter
	case unicode.IsDigit(r):
		return digit
	}
	return mark
}

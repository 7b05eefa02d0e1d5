// Package invisible finds the characters that a model reads and a reviewer does not see.
package invisible

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"clinectl/internal/diag"
	"clinectl/internal/lazy"
	"clinectl/internal/redact"
)

// At decodes the character at an offset, and says whether it hides there for no ordinary reason. A flag's size includes its tags.
func At(text string, offset int) (r rune, size int, hides bool) {
	r, size = utf8.DecodeRuneInString(text[offset:])
	if r == blackFlag {
		return r, size + len(flagTags().FindString(text[offset+size:])), false
	}
	return r, size, Is(r) && !isNeeded(text[:offset], r, text[offset+size:])
}

// Index returns the offset of the first character that hides in text, or -1.
func Index(text string) int {
	for offset := 0; offset < len(text); {
		_, size, hides := At(text, offset)
		if hides {
			return offset
		}
		offset += size
	}
	return -1
}

const (
	blackFlag = 0x1f3f4
	tagBase   = 0xe0000
)

// flagTags matches the tags that turn a black flag into that of England, Scotland or Wales.
var flagTags = lazy.Pattern(`^\x{e0067}\x{e0062}[\x{e0061}-\x{e007a}]{3}\x{e007f}`)

func isTag(r rune) bool { return tagBase <= r && r <= tagBase+0x7f }

func isSelector(r rune) bool { return 0xfe00 <= r && r <= 0xfe0f || 0xe0100 <= r && r <= 0xe01ef }

// Is reports whether a character leaves no mark on a screen.
func Is(r rune) bool {
	return unicode.IsControl(r) && !strings.ContainsRune("\t\n\r\f\u0085", r) || r == 0xfffe || r == 0xffff ||
		0x200b <= r && r <= 0x200d || 0x202a <= r && r <= 0x202e || 0x2060 <= r && r <= 0x2069 ||
		r == 0xfeff || r == 0x3164 || r == 0xffa0 || isTypographic(r) || isTag(r) || isSelector(r)
}

// isTypographic is true of direction marks, the soft hyphen, and the fillers and separators that some scripts are written with.
func isTypographic(r rune) bool {
	return strings.ContainsRune("\u200e\u200f\u061c\u00ad\u034f\u180e\u115f\u1160", r)
}

// isNeeded reports whether an invisible character has an ordinary job between its neighbours.
func isNeeded(before string, r rune, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	const zeroWidthSpace, nonJoiner, joiner = 0x200b, 0x200c, 0x200d
	switch {
	case isSelector(r):
		// It picks a form of the character before it. Of ASCII, only those of a keycap have another.
		isKeycap := r < tagBase && strings.ContainsRune("#*0123456789", previous)
		return !isSelector(next) && (previous > unicode.MaxASCII || isKeycap)
	case isTypographic(r):
		isInASCIIWord := max(previous, next) <= unicode.MaxASCII && unicode.IsLetter(previous) && unicode.IsLetter(next)
		return !Is(next) && !isInASCIIWord
	case r == joiner || r == nonJoiner:
		return previous > unicode.MaxASCII && !Is(next)
	case r == zeroWidthSpace:
		// It keeps a code fence inside a code block from closing it, and marks words in Thai and its neighbours.
		return !Is(next) && (next == '`' || previous == '`' ||
			unicode.In(previous, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
	}
	return false
}

// Describe names the run of invisible characters that text starts with, and spells out tags.
func Describe(text string) string {
	run := text[:len(text)-len(strings.TrimLeftFunc(text, Is))]
	first, _ := utf8.DecodeRuneInString(run)
	count := diag.Count(utf8.RuneCountInString(run), "character")
	message := fmt.Sprintf("the model reads %s here that a reviewer does not see, starting with %U", count, first)
	spelt := strings.Map(func(r rune) rune {
		if isTag(r) {
			return r - tagBase
		}
		return -1
	}, run)
	if spelt != "" {
		message += "; they spell " + fmt.Sprintf("%.80q", redact.Text(spelt))
	}
	return message
}

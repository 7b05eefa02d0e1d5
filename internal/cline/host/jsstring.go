package host

import "strings"

// Trim is JavaScript's String.trim, which removes U+FEFF but, unlike Go, not U+0085.
func Trim(text string) string {
	return strings.Trim(text, "\t\n\v\f\r \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"+
		"\u2028\u2029\u202f\u205f\u3000\ufeff")
}

// Length is JavaScript's String.length: it counts UTF-16 code units.
func Length(text string) int {
	units := 0
	for {
		plain := ASCIIPrefix(text)
		units += plain
		text = text[plain:]
		if text == "" {
			return units
		}
		rest := ""
		for i, r := range text {
			if r < 0x80 {
				rest = text[i:]
				break
			}
			units++
			if r > 0xffff {
				units++ // it takes a surrogate pair
			}
		}
		text = rest
	}
}

// ASCIIPrefix returns how many bytes at the start of text are ASCII. For speed, it checks
// eight bytes at a time.
func ASCIIPrefix(text string) int {
	rest := text
	for len(rest) >= 8 {
		word := uint64(rest[0]) | uint64(rest[1])<<8 | uint64(rest[2])<<16 | uint64(rest[3])<<24 |
			uint64(rest[4])<<32 | uint64(rest[5])<<40 | uint64(rest[6])<<48 | uint64(rest[7])<<56
		if word&0x8080808080808080 != 0 {
			break
		}
		rest = rest[8:]
	}
	for rest != "" && rest[0] < 0x80 {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}

// LeadingSpace returns how many bytes Trim removes from the start of text.
func LeadingSpace(text string) int {
	isSpace := func(r rune) bool { return Trim(string(r)) == "" }
	return len(text) - len(strings.TrimLeftFunc(text, isSpace))
}

package skills

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/invisible"
	"clinectl/internal/redact"
)

// checkIsText reports whether the other rules can make sense of the file.
func (l *linter) checkIsText() bool {
	if l.block.found {
		return true
	}
	const sampled = 1 << 10
	sample := l.text[:min(len(l.text), sampled)]
	switch {
	case strings.HasPrefix(sample, "\xff\xfe") || strings.HasPrefix(sample, "\xfe\xff"):
		var fix []diag.Edit
		converted, err := xunicode.UTF16(xunicode.LittleEndian, xunicode.ExpectBOM).NewDecoder().Bytes(l.data)
		if err == nil && !bytes.ContainsRune(converted, utf8.RuneError) && findBlock(string(converted)).found {
			fix = append(fix, diag.Edit{End: len(l.data), New: string(converted)})
		}
		l.report(ruleNotText, host.All, noPlace, "the file is UTF-16, which Cline reads as garbage", "save it as UTF-8", fix...)
	case strings.Contains(sample, "\x00") || len(strings.ToValidUTF8(sample, "")) < len(sample)*3/4:
		l.report(ruleNotText, host.All, noPlace, "the file is binary, or at least not UTF-8 text, so Cline reads it as garbage",
			"replace it with Markdown saved as UTF-8")
	default:
		return true
	}
	return false
}

func (l *linter) checkSafety() {
	tokens := redact.Credentials(l.text)
	for _, token := range tokens[:min(len(tokens), maxPerRule)] {
		// A private key may start in mid-line and end lines later, where masking one line would miss it.
		before := len(l.findings)
		l.report(ruleCredential, host.All, token.Start,
			"the skill holds "+token.Kind+", which everyone who reads the file or serves the model can see",
			"revoke it, and name an environment variable here instead")
		if len(l.findings) > before && token.End > lineEnd(l.text, token.Start) {
			l.findings[before].Source = redact.Text(l.text[lineStart(l.text, token.Start):token.Start])
		}
	}
	l.checkCharacters()
}

// checkCharacters reports the first byte that is not UTF-8, and the first invisible characters of each line.
func (l *linter) checkCharacters() {
	badBytes := false
	reported := 0
	for at := bomLength(l.text); reported < maxPerRule; {
		at += printablePrefix(l.data[at:])
		if at == len(l.text) {
			return
		}
		r, size, hides := invisible.At(l.text, at)
		switch {
		case r == utf8.RuneError && size == 1 && !badBytes:
			badBytes = true
			l.report(ruleEncoding, host.All, at,
				fmt.Sprintf("the byte 0x%02X is not UTF-8, so the model sees U+FFFD in its place", l.text[at]), "save the file as UTF-8")
		case hides:
			l.report(ruleInvisible, host.All, at, invisible.Describe(l.text[at:]), "delete them, unless you know why they are there")
			size = nextLine(l.text, at) - at
			reported++
		}
		at += size
	}
}

// printablePrefix returns how many bytes at the start of text are printable ASCII, tabs and line ends.
func printablePrefix(text []byte) int {
	const each, high = 0x0101010101010101, 0x8080808080808080
	for at := 0; at < len(text); at++ {
		// Eight bytes at a time: adding 0x60 sets the high bit of a byte from the space up, and adding 0x7f that of any but zero.
		for ; at+8 <= len(text); at += 8 {
			word := binary.LittleEndian.Uint64(text[at:])
			if odd := (word | ^(word+each*0x60)&((word^each*'\n')+each*0x7f)) & high; odd != 0 {
				at += bits.TrailingZeros64(odd) / 8
				break
			}
		}
		if at < len(text) && (text[at] >= utf8.RuneSelf || isUnprintable(rune(text[at]))) {
			return at
		}
	}
	return len(text)
}

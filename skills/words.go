package skills

import (
	"strconv"

	"clinectl/internal/redact"
)

// maxPerRule bounds the findings of one rule in one file.
const maxPerRule = 20

// quoteShort quotes a piece of the file for a message.
func quoteShort(text string) string {
	const maxShown, maxMasked = 80, 4 << 10
	shown := []rune(redact.Text(text[:min(len(text), maxMasked)]))
	if len(shown) > maxShown {
		return strconv.Quote(string(shown[:maxShown]) + "…")
	}
	return strconv.Quote(string(shown))
}

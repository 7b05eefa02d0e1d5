package wrap

import (
	"slices"

	"clinectl/internal/lazy"
)

// With every "$" spelled like this, a description has nothing for an extension to expand, and is
// JSON still.
const escapedDollar = `\u0024`

// An escaped backslash is matched too, so that it is not taken for the start of an escape.
var dollarPattern = lazy.Pattern(`\\\\|\\u0024|\$`)

// respellDollars replaces each dollar sign in JSON text. Spell gets its number, from 0, and its
// present spelling.
func respellDollars(text string, spell func(number int, old string) string) string {
	number := -1
	return dollarPattern().ReplaceAllStringFunc(text, func(old string) string {
		if old == `\\` {
			return old
		}
		number++
		return spell(number, old)
	})
}

// escapeDollars also returns the numbers of those that were escaped already.
func escapeDollars(text string) (escaped string, already []int) {
	escaped = respellDollars(text, func(number int, old string) string {
		if old == escapedDollar {
			already = append(already, number)
		}
		return escapedDollar
	})
	return escaped, already
}

// unescapeDollars undoes escapeDollars.
func unescapeDollars(text string, already []int) string {
	return respellDollars(text, func(number int, old string) string {
		if slices.Contains(already, number) {
			return old
		}
		return "$"
	})
}

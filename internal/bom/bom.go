// Package bom removes the byte order mark that Windows editors put at the start of a UTF-8 file.
package bom

// Mark is the byte order mark in UTF-8.
const Mark = "\ufeff"

// Trim returns text without a leading Mark.
func Trim[Text string | []byte](text Text) Text {
	if len(text) >= len(Mark) && string(text[:len(Mark)]) == Mark {
		return text[len(Mark):]
	}
	return text
}

package jsontext

import (
	"bytes"
	"encoding/json"
)

// Compact encodes a value on one line, without a final newline. Like JavaScript, and unlike
// json.Marshal, it leaves &, < and > as they are.
func Compact[T any](value T) ([]byte, error) {
	data, err := encode(value, "")
	return bytes.TrimSuffix(data, []byte("\n")), err
}

// Indented is Compact for a file or a person: two spaces for each level, and a final newline.
func Indented[T any](value T) ([]byte, error) { return encode(value, "  ") }

// Quote returns text as a JSON string.
func Quote(text string) string {
	quoted, _ := Compact(text) // A string always encodes.
	return string(quoted)
}

func encode[T any](value T, indent string) ([]byte, error) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return data.Bytes(), err
}

package proxy

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// decode returns the messages in one JSON text, which may be a batch, if keep accepts them all.
func decode(text []byte, keep func(message) bool) []message {
	text = bytes.TrimSpace(text)
	// Unlike gjson's, this check does not recurse, so no nesting can exhaust the stack.
	if !json.Valid(text) {
		return nil
	}
	if bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') >= 0 {
		var oneLine bytes.Buffer
		_ = json.Compact(&oneLine, text) // it is valid
		text = oneLine.Bytes()
	}
	var messages []message
	for _, item := range gjson.Parse(string(text)).Array() {
		m := parse(item.Raw)
		if !item.IsObject() || !keep(m) {
			return nil
		}
		messages = append(messages, m)
	}
	return messages
}

// splitLine splits a line of a server's stdout into its messages and the stray text before them,
// such as a banner that had no final newline.
func splitLine(line []byte) (stray []byte, messages []message) {
	messages = decode(line, message.isProtocol)
	if messages != nil {
		return nil, messages
	}
	for {
		start := lastObject(line)
		// Without "jsonrpc", the end of a log line is not taken for a message.
		found := decode(line[start:], func(m message) bool { return m.versioned && m.isProtocol() })
		if found == nil {
			slices.Reverse(messages)
			return line, messages
		}
		line = line[:start]
		messages = append(messages, found...)
	}
}

// lastObject returns where the JSON object that ends the line starts, or the line's length.
// It reads backwards, because what comes before may hold any brackets and quotes.
func lastObject(line []byte) int {
	text := bytes.TrimRight(line, " \t\r")
	if !bytes.HasSuffix(text, []byte("}")) {
		return len(line)
	}
	depth := 0
	inString := false
	for i, c := range slices.Backward(text) {
		switch {
		case c == '"':
			if backslashes := i - len(bytes.TrimRight(text[:i], `\`)); !inString || backslashes%2 == 0 {
				inString = !inString
			}
		case inString:
		case c == '}':
			depth++
		case c == '{':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return len(line)
}

// eventMessages returns the messages in a server-sent event.
func eventMessages(name string, data []byte) []message {
	if name != "message" {
		return nil
	}
	return decode(data, message.isProtocol)
}

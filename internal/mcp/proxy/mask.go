package proxy

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"clinectl/internal/jsontext"
	"clinectl/internal/mcp/login"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
)

// masks keeps credentials out of logs and errors. What succeeds is the server's business, and passes as it is.
type masks struct {
	secrets redact.Known  // stored values, and the token of a login that the proxy does not refresh
	inEntry redact.Known  // the entry's other credentials
	keeper  *login.Keeper // nil without one
}

func newMasks(launch wrap.Resolved) masks {
	k := masks{inEntry: launch.Server.Credentials()}
	for _, secret := range launch.Secrets {
		// Stderr is masked line by line, so each line of a key counts by itself.
		for _, part := range append(strings.Split(secret, "\n"), secret) {
			k.secrets = append(k.secrets, strings.TrimSpace(part))
		}
	}
	k.secrets = slices.Compact(k.secrets)
	return k
}

// text masks all that is or looks like a credential.
func (k masks) text(text string) string { return k.inEntry.Text(k.stored(text)) }

// stored masks the stored values alone.
func (k masks) stored(text string) string {
	return slices.Concat(k.secrets, k.keeper.Credentials()).MaskValues(text)
}

// message masks stored values in a server's error, a tool's error, a log message or a description.
func (k masks) message(m message) message {
	var part gjson.Result
	switch {
	case len(k.secrets) == 0 && k.keeper == nil:
	case m.failed():
		part = m.failure
	case m.toolFailed():
		part = m.result
	case m.method == "notifications/message":
		part = m.params
	case isListing(m.result):
		return m.replacing(m.result, k.secrets.MaskProse(m.result.Raw))
	}
	if !part.Exists() {
		return m
	}
	return m.replacing(part, jsontext.MapStrings(part.Raw, k.stored))
}

// isListing reports whether a result is a greeting or a list. Those are recorded, and sent to the
// model with every request.
func isListing(result gjson.Result) bool {
	keys := []string{"tools", "prompts", "resources", "resourceTemplates", "instructions"}
	found := false
	result.ForEach(func(key, _ gjson.Result) bool {
		found = slices.Contains(keys, key.Str)
		return !found
	})
	return found
}

// maskingWriter masks a stream by whole lines, since a credential can arrive in pieces.
type maskingWriter struct {
	out     io.Writer
	masks   masks
	pending []byte
}

func (w *maskingWriter) Write(data []byte) (int, error) {
	const longestHeld = 1 << 20
	w.pending = append(w.pending, data...)
	if end := bytes.LastIndexAny(data, "\r\n"); end >= 0 {
		w.emit(len(w.pending) - len(data) + end + 1)
	} else if len(w.pending) > longestHeld {
		// What is held back may be the start of a secret.
		w.pending = []byte(w.masks.stored(string(w.pending)))
		w.emit(max(len(w.pending)-longestHeld/4, 0))
	}
	return len(data), nil
}

func (w *maskingWriter) emit(length int) {
	// With stderr gone, the server must still be able to write.
	_, _ = io.WriteString(w.out, w.masks.text(string(w.pending[:length])))
	w.pending = bytes.Clone(w.pending[length:])
}

// flush writes a last line that has no end.
func (w *maskingWriter) flush() {
	if len(w.pending) > 0 {
		_, _ = w.Write([]byte("\n"))
	}
}

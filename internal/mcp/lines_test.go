package mcp

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func FuzzLineReader(f *testing.F) {
	f.Add([]byte("a\r\n\n" + strings.Repeat("b", 40) + "\n" + strings.Repeat("c", 100) + "\nlast"))
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 48
		var want, got []string
		for line := range bytes.Lines(data) {
			line = bytes.TrimSuffix(line, []byte("\n"))
			if len(line) > limit {
				line = []byte("too large")
			}
			want = append(want, strings.TrimSuffix(string(line), "\r"))
		}
		reader := NewLineReader(iotest.HalfReader(bytes.NewReader(data)), 16)
		for reader.limit = limit; ; {
			line, err := reader.Next()
			if errors.Is(err, ErrTooLarge) {
				line = []byte("too large")
			} else if err != nil {
				break
			}
			got = append(got, string(line))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

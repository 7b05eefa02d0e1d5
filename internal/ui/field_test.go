package ui

import (
	"errors"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"testing"
)

// The questions themselves are tested on a terminal, by the wizard's scripts.

func TestMenuLinesFitAndStayText(t *testing.T) {
	menu := Menu{Options: []Option{
		{Label: "read", Detail: "Reads\n  a file"},
		{Label: "a\x1b[2J"},
		{Label: "書く", Detail: "ファイルに書き込みます。長い説明です"},
	}}
	want := []string{"read      Reads a file", `a\x1b[2J`, "書く      ファイルに書き込み…"}
	if got := menu.lines(30); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestEndedScreenLeavesKeysUnread(t *testing.T) {
	in, out, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	defer out.Close()
	if _, err := out.WriteString("y"); err != nil {
		t.Fatal(err)
	}
	old, next, key := keyboard{in, new(atomic.Bool)}, keyboard{in, new(atomic.Bool)}, make([]byte, 1)
	old.ended.Store(true)
	if _, err := old.Read(key); !errors.Is(err, io.EOF) {
		t.Fatalf("the ended screen read %q, %v", key, err)
	}
	if _, err := next.Read(key); err != nil || key[0] != 'y' {
		t.Errorf("the next screen read %q, %v", key, err)
	}
}

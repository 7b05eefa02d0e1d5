package ui

import (
	"slices"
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

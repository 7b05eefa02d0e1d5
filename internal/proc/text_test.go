package proc

import (
	"fmt"
	"strings"
	"testing"
)

func TestTailIsBoundedAndStartsCleanly(t *testing.T) {
	for _, piece := range []string{"token-1234567\n", "token-1234567 "} {
		var kept tail
		fmt.Fprint(&kept, strings.Repeat(piece, 10_000), "the end")
		if got := strings.TrimSpace(kept.String()); len(got) > tailSize || !strings.HasPrefix(got, piece) ||
			!strings.HasSuffix(got, "the end") {
			t.Errorf("kept %d bytes: %.30q", len(got), got)
		}
	}
}

func TestBatchCommandLine(t *testing.T) {
	got, isBatch := batchCommandLine(`C:\Program Files\npx.CMD`, []string{"a&b", `say "hi"`, "%PATH%", `C:\dir\`, ""})
	want := `cmd.exe /d /e:on /v:off /s /c ""C:\Program Files\npx.CMD" "a&b" "say ""hi""" "%%cd:~,%PATH%%cd:~,%" "C:\dir\\" """`
	if !isBatch || got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if _, isBatch := batchCommandLine(`C:\node.exe`, nil); isBatch {
		t.Error("a program is taken for a batch file")
	}
}

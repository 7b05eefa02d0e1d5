package route

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"clinectl/internal/diag"
)

func TestAnOversizedLineCostsOnlyItsOwnRequest(t *testing.T) {
	t.Parallel()
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	defer requests.Close()
	handle := func(context.Context, string, gjson.Result) (string, error) { return `"fine"`, nil }
	go (&peer{out: out}).serve(t.Context(), in, handle, func(string) {})
	go func() {
		fmt.Fprintf(requests, `{"id":1,"method":"tools/call","params":"%s"}`+"\n", strings.Repeat("x", diag.MaxMessageSize))
		fmt.Fprintln(requests, `{"id":2,"method":"tools/call"}`)
	}()

	lines := bufio.NewScanner(replies)
	for _, wanted := range []string{`"id":1,"error"`, `"id":2,"result":"fine"`} {
		if !lines.Scan() || !strings.Contains(lines.Text(), wanted) {
			t.Fatalf("got %q, want %s", lines.Text(), wanted)
		}
	}
}
